about: With null_keys match, the rows of a null key replace the stored ones; the default strategy warns of a repeated key.
dbt: Adds the rows with a null key again on every run.
files:
  models/sales.sql: |
    {{ config(materialized='incremental', unique_key='region', meta={'null_keys': 'match'}) }}
    select * from raw_sales
steps:
  - sql: create table raw_sales as select * from (values (null, 1), (null, 2), ('hill', 3)) t(region, n)
  - run: run
    contains: [warning, region is null]
  - sql: delete from raw_sales where n > 1
  - run: run
    excludes: [warning]
  - query: select * from sales order by n
    rows: [[null, 1], [hill, 3]]
