about: A deletion beats a row with its keep_latest_by value in either order, a null condition is false, and a repair records missed deletions.
dbt: Ignores delete_when.
files:
  models/plans.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              meta={'keep_latest_by': 'lsn', 'delete_when': "op = 'D'"}) }}
    select * from changes
steps:
  - sql: |
      create table changes (id integer, lsn integer, op varchar);
      insert into changes values (1, 10, 'I'), (2, 10, 'D'), (3, 10, null), (4, 10, 'I')
  - run: run
  - sql: delete from changes; insert into changes values (1, 10, 'D'), (2, 10, 'I')
  - run: run
  - query: select id from plans order by 1
    rows: [[3], [4]]
  - sql: delete from changes; insert into changes values (3, 10, null), (4, 30, 'D')
  - run: verify
    exit: 1
    contains: [1 extra]
  - run: verify --repair --delete
  - sql: delete from changes; insert into changes values (4, 20, 'U')
  - run: run
  - query: select id from plans
    rows: [[3]]
  - sql: insert into changes values (5, 10, 'I'), (5, 10, 'D')
  - run: run
    exit: 1
    error_codes: [duplicate_key]
