about: A temporary macro or a setting made for one model does not reach the next one on the same thread.
dbt: same
files:
  dbt_project.yml: |
    name: shop
    version: '1.0'
    profile: shop
    models: {+materialized: table, +sql_header: 'create temp macro twice(x) as x * 2;'}
  models/first.sql: "{{ config(pre_hook=\"set session timezone = 'Asia/Tokyo'\") }} select twice(1) as n"
  models/second.sql: select twice(n) as n, current_setting('timezone') as zone from {{ ref('first') }}
steps:
  - run: run --threads 1
  - query: select * from second
    rows: [[4, UTC]]
