about: cluster_by writes each batch in that order, and a key that only another warehouse can read does not fail the model.
dbt: Ignores cluster_by on DuckDB.
files:
  models/trips.sql: |
    {{ config(materialized='incremental', cluster_by=['n % 2', 'n', 'snowflake_only(n)']) }}
    select * from raw_trips
steps:
  - sql: create table raw_trips as select unnest([3, 2, 1]) as n
  - run: run
    contains: [snowflake_only]
  - sql: update raw_trips set n = n + 3
  - run: run
  - query: select n from trips order by rowid
    rows: [[2], [1], [3], [4], [6], [5]]
