about: A parent's text event time is parsed with its offset, also in an ephemeral parent, and a date lies in the first hour of its day.
dbt: Compares text as text, which loses rows, and puts a date in the last hour of its day.
files:
  models/stg_clicks.sql: |
    {{ config(materialized='ephemeral', event_time='clicked_at') }}
    select * from raw_clicks
  models/clicks.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='clicked_at', batch_size='day', begin='2026-01-01') }}
    select * from {{ ref('stg_clicks') }}
  models/stg_days.sql: |
    {{ config(event_time='opened_on') }}
    select cast('2026-01-02' as date) as opened_on
  models/days.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='opened_on', batch_size='hour', begin='2026-01-02') }}
    select * from {{ ref('stg_days') }}
steps:
  - sql: |
      create table raw_clicks (id int, clicked_at varchar);
      insert into raw_clicks values (1, '2026-01-02'), (2, '2026-01-02 00:00:00'), (3, '2026-01-03T01:00:00+02:00'),
        (4, '2026-01-02T01:00:00+02:00'), (5, '2026-01-02T23:59:59.5Z'), (6, '2026-01-03')
  - &run_clicks
    run: run -s clicks --event-time-start 2026-01-02 --event-time-end 2026-01-03
    env: {TZ: America/New_York, PGTZ: America/New_York}
  - *run_clicks
  - query: select id from clicks order by 1
    rows: [[1], [2], [3], [5]]
  - &run_days
    run: run -s +days --event-time-start '2026-01-02 00:00:00' --event-time-end '2026-01-02 02:00:00'
  - *run_days
  - query: select count(*) from days
    rows: [[1]]
