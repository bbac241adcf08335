about: keep_latest_by keeps each key's latest row, on the first build too; identical rows count once, and differing rows that tie are rejected.
dbt: Ignores the setting and stores every row.
files:
  models/orders.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', meta={'keep_latest_by': 'Seen'}) }}
    select * from raw_orders
steps:
  - sql: create table raw_orders as select * from (values (1, 'placed', 1), (1, 'sent', 2), (1, 'lost', null), (2, 'new', 1), (2, 'new', 1)) t(id, stage, seen)
  - run: run
    contains: [skipped 3 rows, 2 inserted]
  - sql: insert into raw_orders values (2, 'paid', 5)
  - run: run
    contains: [2 updated]
  - sql: insert into raw_orders values (7041, 'a', 1), (7041, 'b', 1)
  - run: run
    exit: 1
    error_codes: [duplicate_key]
    contains: ['7041', keep_latest_by]
  - query: select id, stage from orders order by 1
    rows: [[1, sent], [2, paid]]
