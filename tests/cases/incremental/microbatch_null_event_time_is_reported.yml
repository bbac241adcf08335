about: A null event time in the batch is rejected, one in a filtered parent is a warning, and a numeric event time is rejected.
dbt: Stores the batch's row again on each run, and skips the parent's row without a message.
files:
  models/stg_clicks.sql: |
    {{ config(event_time='clicked_on') }}
    select * from raw_clicks
  models/filtered.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='clicked_on', batch_size='day', begin='2026-01-01') }}
    select * from {{ ref('stg_clicks') }}
  models/unfiltered.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='clicked_on', batch_size='day', begin='2026-01-01') }}
    select * from {{ ref('stg_clicks').render() }}
  models/numbered.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='id', batch_size='day', begin='2026-01-01') }}
    select * from {{ ref('stg_clicks') }}
steps:
  - sql: create table raw_clicks (id int, clicked_on date); insert into raw_clicks values (1, '2026-01-01'), (2, null)
  - run: run -q -s +filtered --event-time-start 2026-01-01 --event-time-end 2026-01-02
    contains: [WARNING, 1 row of stg_clicks whose event_time clicked_on is null]
  - query: select id from filtered
    rows: [[1]]
  - run: run -s unfiltered --event-time-start 2026-01-01 --event-time-end 2026-01-02
    exit: 1
    error_codes: [null_event_time]
    contains: [clicked_on is null in 1 row]
    excludes: [no batch reads]
  - run: run -s numbered --event-time-start 2026-01-01 --event-time-end 2026-01-02
    exit: 1
    contains: [not a date or a timestamp]
