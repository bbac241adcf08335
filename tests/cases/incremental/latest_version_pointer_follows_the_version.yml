about: The pointer view survives a rebuild that drops a column, and moves to a new latest version.
dbt: same
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    flags: {latest_version_pointer_enabled_by_default: true}
    models: {+materialized: table}
  models/customers_v1.sql: select 1 as version_number, 0 as legacy_code
  models/customers_v2.sql: select 2 as version_number
  models/schema.yml: |
    models:
      - {name: customers, latest_version: 1, versions: [{v: 1}, {v: 2}]}
steps:
  - run: run
  - write: {models/customers_v1.sql: select 11 as version_number}
  - run: run
  - query: select * from customers
    rows: [[11]]
  - write:
      models/schema.yml: |
        models:
          - {name: customers, latest_version: 2, versions: [{v: 1}, {v: 2}]}
  - run: run
  - query: select * from customers
    rows: [[2]]
