about: An event time in text that does not start with its year is rejected, because the order of its fields is unknown.
dbt: Compares it as text.
files:
  models/visits.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_on', batch_size='day', begin='2026-01-01') }}
    select cast('01/01/26' as varchar) as seen_on
steps:
  - run: run --event-time-start 2026-01-01 --event-time-end 2026-01-02
    exit: 1
    contains: ['does not start with its year: 01/01/26']
