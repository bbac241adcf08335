about: A merge batch may omit a stored column that the merge does not update. It is null in new rows.
dbt: Does the same on DuckDB, and fails on PostgreSQL and Snowflake.
files:
  models/parcels.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', **var('settings', {})) }}
    select id, updated_at {{ ', weight' if not is_incremental() }} from raw_parcels
steps:
  - sql: create table raw_parcels as select 1 as id, 10 as updated_at, 5 as weight
  - run: run
  - sql: insert into raw_parcels values (2, 10, 6)
  - sql: update raw_parcels set updated_at = 11
  - run: run
    exit: 1
    error_codes: [schema_changed]
    contains: [no longer gives weight]
  - run: "plan --vars '{settings: {merge_exclude_columns: [weight]}}'"
  - run: "run --vars '{settings: {merge_exclude_columns: [weight, created_at]}}'"
    contains: ["names 'created_at'"]
    excludes: ["names 'weight'"]
  - query: select * from parcels order by id
    rows: [[1, 11, 5], [2, 11, null]]
  - sql: update raw_parcels set updated_at = 12
  - run: "run --vars '{settings: {merge_update_columns: [updated_at]}}'"
  - sql: update raw_parcels set updated_at = 13
  - run: "run --vars '{settings: {merge_update_columns: [carrier]}}'"
    contains: ["merge_update_columns names 'carrier'"]
  - query: select * from parcels order by id
    rows: [[1, 12, 5], [2, 12, null]]
