about: A batch that fails its audit deletes nothing and leaves no tombstone, also if it adds a column.
dbt: Has no audit.
files:
  models/plans.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns',
              meta={'keep_latest_by': 'lsn', 'delete_when': "op = 'D'"}) }}
    select *{{ var('extra', '') }} from changes
  models/schema.yml: |
    models: [{name: plans, columns: [{name: plan, data_tests: [not_null]}]}]
steps:
  - sql: |
      create table changes (id integer, lsn integer, op varchar, plan varchar);
      insert into changes values (1, 10, 'I', 'basic')
  - run: run
  - sql: delete from changes; insert into changes values (1, 30, 'D', null), (2, 31, 'I', null)
  - run: build --audit
    exit: 1
  - run: "build --audit --vars '{extra: \", 1 as seats\"}'"
    exit: 1
  - sql: delete from changes; insert into changes values (1, 20, 'U', 'pro'), (3, 40, 'D', null)
  - run: "build --audit --vars '{extra: \", 1 as seats\"}'"
  - sql: delete from changes; insert into changes values (3, 39, 'I', 'late')
  - run: run
  - query: select id, plan from plans
    rows: [[1, pro]]
