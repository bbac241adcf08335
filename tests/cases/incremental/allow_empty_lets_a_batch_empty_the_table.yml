about: An empty batch is rejected under insert_overwrite without partitions, also by plan, until allow_empty is true.
dbt: dbt-duckdb rejects insert_overwrite; dbt-snowflake empties the table.
files:
  models/orders.sql: |
    {{ config(materialized='incremental', incremental_strategy='insert_overwrite', meta={'allow_empty': var('allow', false)}) }}
    select * from raw_orders
steps:
  - sql: create table raw_orders as select 1 as id
  - run: run
  - sql: delete from raw_orders
  - run: plan --rows
    exit: [0, 1]
    contains: [would fail, allow_empty]
  - run: run
    exit: 1
    error_codes: [empty_batch]
    contains: [orders, allow_empty]
  - run: "run --vars '{allow: maybe}'"
    exit: 1
    contains: [meta.allow_empty must be true or false]
  - query: select id from orders
    rows: [[1]]
  - run: "run --vars '{allow: true}'"
    contains: [1 deleted]
  - run: run
  - query: select count(*) from orders
    rows: [[0]]
