about: Text that ends in Z fits a timestamp column whatever the session's time zone.
dbt: same
files:
  models/visits.sql: |
    {{ config(materialized='incremental', incremental_strategy='append',
              pre_hook=("alter session set timezone = " if target.type == 'snowflake' else "set timezone = ") ~ "'Asia/Tokyo'") }}
    select {{ "cast('2026-01-02T10:00:00Z' as varchar)" if is_incremental() else "timestamp '2026-01-01 10:00:00'" }} as seen_at
steps:
  - run: run
  - run: run
  - query: select count(*) from visits where seen_at = timestamp '2026-01-02 10:00:00'
    rows: [[1]]
