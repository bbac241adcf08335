about: The internal window keys change with each batch, in model.config and in config.get.
dbt: same
files:
  models/taps.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='ts', batch_size='day', begin='2026-01-01') }}
    select '{{ model.config.__dbt_internal_microbatch_event_time_start }}'[:10]::timestamp as ts,
      '{{ config.get("__dbt_internal_microbatch_event_time_end") }}'[:10] as window_end
steps:
  - run: run --event-time-start 2026-01-01 --event-time-end 2026-01-03
  - query: select ts::date, window_end from taps order by ts
    rows: [['2026-01-01', '2026-01-02'], ['2026-01-02', '2026-01-03']]
