about: A pointer does not replace the table that the model accumulated before it had versions.
dbt: Drops the table with its history, and creates the view.
files:
  models/visits.sql: |
    {{ config(materialized='incremental') }}
    select {{ var('day') }} as day_number
steps:
  - run: "run --vars 'day: 1'"
  - remove: models/visits.sql
  - write:
      models/visits_v1.sql: |
        {{ config(materialized='incremental') }}
        select {{ var('day') }} as day_number
      models/schema.yml: |
        models:
          - {name: visits, config: {latest_version_pointer: {enabled: true}}, versions: [{v: 1}]}
  - run: "run --vars 'day: 2'"
    exit: 1
    contains: [may hold history, rename or drop that table]
  - sql: alter table visits rename to visits_v1
  - run: "run --vars 'day: 2'"
  - query: select day_number from visits order by 1
    rows: [[1], [2]]
