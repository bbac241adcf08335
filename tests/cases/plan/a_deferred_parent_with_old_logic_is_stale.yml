about: A table built on a deferred parent that holds old logic is stale, and no records lie beside that parent.
dbt: Reports nothing.
files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: warehouse.duckdb, schema: dev}
        prod: {type: duckdb, path: warehouse.duckdb, schema: prod}
  models/stg.sql: "{{ config(schema='stage') }} select 1 as fare"
  models/fct.sql: "{{ config(materialized='incremental') }} select * from {{ ref('stg') }}"
steps:
  - run: run -t prod
  - copy: target
    to: state
  - run: run -s fct --defer --state state
    excludes: [stale]
  - write: {models/stg.sql: "{{ config(schema='stage') }} select 2 as fare"}
  - run: run -s fct --defer --state state --full-refresh
    contains: [fct is stale, stg]
  - query: select table_schema from information_schema.tables where table_name = '_drumlin_records' and table_schema <> '_drumlin' order by 1
    rows: [[dev], [prod]]
