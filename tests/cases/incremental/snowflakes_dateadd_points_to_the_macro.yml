about: A lookback written for Snowflake fails on DuckDB with a pointer to the portable macro.
dbt: Shows only DuckDB's error.
files:
  models/readings.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select 1 as id, timestamp '2025-01-01' as updated_at
    {% if is_incremental() %}
    where updated_at > (select dateadd(hour, -3, max(updated_at)) from {{ this }})
    {% endif %}
steps:
  - run: run
  - run: run
    exit: 1
    contains: [dbt.dateadd]
