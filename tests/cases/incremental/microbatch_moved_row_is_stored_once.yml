about: With a unique_key, a row whose event time moves is stored once, and with keep_latest_by a backfill does not bring back its older version.
dbt: dbt-duckdb rejects unique_key on a microbatch model.
files:
  models/moved.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id', event_time='due_on', batch_size='day', begin='2026-01-01') }}
    select * from feed
  models/latest.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id', event_time='due_on', batch_size='day', begin='2026-01-01', meta={'keep_latest_by': 'lsn'}) }}
    select * from feed
steps:
  - sql: create table feed (id int, due_on date, lsn int); insert into feed values (1, '2026-01-01', 1)
  - run: run --event-time-start 2026-01-01 --event-time-end 2026-01-02
  - sql: insert into feed values (1, '2026-01-02', 2)
  - run: run --event-time-start 2026-01-02 --event-time-end 2026-01-03
  - query: select lsn from moved
    rows: [[2]]
  - run: run -s latest --event-time-start 2026-01-01 --event-time-end 2026-01-03
  - run: run -s latest --event-time-start 2026-01-01 --event-time-end 2026-01-02
    contains: [skipped 1 row]
  - query: select lsn from latest
    rows: [[2]]
