about: A deleted key stays deleted when its table is empty, after a restore, and under an audit; a full refresh and a dropped table start over.
dbt: Ignores delete_when.
files:
  models/plans.sql: |
    {{ config(materialized='incremental', unique_key='id', meta={'keep_latest_by': 'lsn', 'delete_when': "op = 'D'"}) }}
    select * from changes
  models/schema.yml: |
    models: [{name: plans, columns: [{name: plan, data_tests: [not_null]}]}]
steps:
  - sql: |
      create table changes (id integer, lsn integer, op varchar, plan varchar);
      insert into changes values (1, 10, 'I', 'basic')
  - run: run
  - sql: update changes set lsn = 30, op = 'D', plan = null
  - run: run --empty
  - run: plan --rows
    contains: ['0 inserted, 0 updated, 1 deleted']
  - run: build --audit
    contains: [1 deleted, 1 row matched delete_when]
  - sql: update changes set lsn = 20, op = 'U', plan = 'late'
  - run: run
    contains: [skipped 1 row not later by lsn than the deletion of its key]
  - run: verify --repair
    exit: 1
    contains: [it would restore 1 row]
  - run: backup --to vault --select plans
  - query: select count(*) from plans
    rows: [[0]]
  - run: run --full-refresh
  - query: select id, plan from plans
    rows: [[1, late]]
  - run: restore --from vault --select plans --replace
  - run: run
  - query: select count(*) from plans
    rows: [[0]]
  - sql: drop table plans
  - run: run
  - run: run
    excludes: [skipped]
  - query: select id, plan from plans
    rows: [[1, late]]
