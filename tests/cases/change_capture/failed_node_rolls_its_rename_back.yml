about: A rename commits with its node, and carries the table's indexes and its logic record.
dbt: Ignores renamed_from.
files:
  models/sales.sql: |
    {{ config(materialized='incremental', indexes=[{'columns': ['id']}]) }}
    select 1 as id
steps:
  - run: run
  - remove: models/sales.sql
  - write:
      models/fct_sales.sql: |
        {{ config(materialized='incremental', indexes=[{'columns': ['id']}], meta={'renamed_from': 'sales'}) }}
        select 1 as id
      models/schema.yml: |
        models: [{name: fct_sales, columns: [{name: id, data_tests: [unique]}]}]
  - run: build --audit
    exit: 1
  - query: select id from sales
    rows: [[1]]
  - write:
      models/fct_sales.sql: |
        {{ config(materialized='incremental', indexes=[{'columns': ['id']}], meta={'renamed_from': 'sales'}) }}
        select 2 as id
  - run: build --audit
    contains: [stale]
  - query: select id from fct_sales order by 1
    rows: [[1], [2]]
