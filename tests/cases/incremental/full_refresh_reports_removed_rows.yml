about: A full refresh reports the rows that it deleted, and the difference if the table became smaller.
dbt: Reports no count.
files:
  models/orders.sql: |
    {{ config(materialized='incremental') }}
    select * from raw_orders
  models/visits.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_on', batch_size='day', begin='2026-01-01') }}
    select * from raw_orders
steps:
  - sql: create table raw_orders (id int, seen_on date); insert into raw_orders values (1, '2026-01-01'), (2, '2026-01-01'), (3, '2026-01-01')
  - run: run --event-time-start 2026-01-01 --event-time-end 2026-01-02
    excludes: [deleted]
  - sql: delete from raw_orders where id > 1
  - run: run -s orders --full-refresh
    contains: &report ['1 inserted, 0 updated, 3 deleted', removed 2 rows]
  - run: run -s visits --full-refresh --event-time-start 2026-01-01 --event-time-end 2026-01-02
    contains: *report
