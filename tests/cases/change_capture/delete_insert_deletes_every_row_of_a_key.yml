about: Without keep_latest_by a deletion removes all rows of its key, and a key with both kinds of row is rejected.
dbt: Ignores delete_when.
files:
  models/lines.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id', meta={'delete_when': 'is_gone'}) }}
    select * from changes
steps:
  - sql: |
      create table changes (id integer, item varchar, is_gone boolean);
      insert into changes values (1, 'a', false), (1, 'b', false), (2, 'a', null), (3, null, true)
  - run: run
  - sql: delete from changes; insert into changes values (1, null, true), (3, 'c', false)
  - run: run
    contains: ['1 inserted, 0 updated, 2 deleted']
  - sql: insert into changes values (3, null, true)
  - run: run
    exit: 1
    error_codes: [duplicate_key]
    contains: ["id = '3'", keep_latest_by]
  - query: select id, item from lines order by 1
    rows: [[2, a], [3, c]]
