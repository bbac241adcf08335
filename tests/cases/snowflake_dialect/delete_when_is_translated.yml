about: The condition of delete_when is Snowflake SQL, in a run and in verify.
dbt: Ignores delete_when.
files:
  profiles.yml: |
    shop: {target: dev, outputs: {dev: {type: duckdb, path: warehouse.duckdb, dialect: snowflake}}}
  models/plans.sql: |
    {{ config(materialized='incremental', unique_key='id', meta={'keep_latest_by': 'lsn', 'delete_when': "iff(op = 'D', true, false)"}) }}
    select * from changes
steps:
  - sql: |
      create table changes (id integer, lsn integer, op varchar);
      insert into changes values (1, 10, 'I'), (2, 10, 'I'), (3, 10, 'D')
  - run: run
  - sql: insert into changes values (1, 11, 'D')
  - run: run
  - run: verify
  - query: select id from plans
    rows: [[2]]
