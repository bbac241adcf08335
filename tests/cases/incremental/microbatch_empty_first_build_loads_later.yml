about: A microbatch model whose first build is empty by design stores the rows of every window on its second run.
dbt: same
files:
  models/visits.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_on', batch_size='day', begin='2026-01-01') }}
    select cast('2026-01-01' as date) as seen_on {{ "where false" if not is_incremental() }}
steps:
  - run: run --event-time-start 2026-01-01 --event-time-end 2026-01-02
  - run: run --event-time-start 2026-01-01 --event-time-end 2026-01-02
  - query: select count(*) from visits
    rows: [[1]]
