about: BigQuery's mapping cuts partitions by its granularity, null is a partition, an empty batch replaces nothing, and a range is rejected.
dbt: Has no insert_overwrite on DuckDB.
files:
  models/sales.sql: |
    {{ config(materialized='incremental', incremental_strategy='insert_overwrite',
              partition_by=var('by', {'field': 'sold_on', 'data_type': 'date', 'granularity': 'month'})) }}
    select * from raw_sales
steps:
  - sql: create table raw_sales as select * from (values (date '2025-01-05', 1), (date '2025-02-05', 2), (null, 3)) t(sold_on, n)
  - run: run
  - sql: delete from raw_sales; insert into raw_sales values ('2025-02-20', 4), (null, 5)
  - run: run
  - sql: delete from raw_sales
  - run: run
  - run: "run --vars '{by: {field: n, data_type: int64, range: {start: 0, end: 9, interval: 3}}}'"
    exit: 1
    contains: [partition_by, range]
  - query: select n from sales order by 1
    rows: [[1], [4], [5]]
