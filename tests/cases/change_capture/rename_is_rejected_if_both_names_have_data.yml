about: A rename never discards data, replaces an empty table or a column of nulls, and lets a view keep the old name.
dbt: Ignores renamed_from.
files:
  models/sales.sql: |
    {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
    select 1 as id, 10 as amount, cast(null as integer) as net
steps:
  - run: run
  - write:
      models/fct_sales.sql: |
        {{ config(materialized='incremental', on_schema_change='sync_all_columns', meta={'renamed_from': 'sales'}) }}
        select {{ 'max(id) + 1 as id, 20 as net from ' ~ this if is_incremental() else '0 as id, 0 as net' }}
      models/schema.yml: |
        models: [{name: fct_sales, columns: [{name: net, config: {meta: {renamed_from: amount}}}]}]
  - run: run --select fct_sales
    exit: 1
    error_codes: [rename_conflict]
    contains: [model.shop.sales also uses]
  - write: {models/sales.sql: "select * from {{ ref('fct_sales') }}"}
  - sql: create table fct_sales as select 5 as id
  - run: plan
    contains: [would fail, both have rows]
  - run: run
    exit: 1
    contains: [both have rows]
  - sql: delete from fct_sales; update sales set net = 1
  - run: run
    exit: 1
    contains: [both have values]
  - sql: update sales set net = null
  - run: plan --rows
    contains: [renamed the table from, renamed column amount to net, 1 inserted]
    excludes: [would fail, first build]
  - run: build --audit
  - run: run
    excludes: [renamed]
  - query: select id, net from sales order by 1
    rows: [[1, 10], [2, 20], [3, 20]]
