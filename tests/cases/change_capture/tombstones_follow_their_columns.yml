about: Tombstones are widened and renamed with the model's columns and table, and another key is rejected.
dbt: Ignores delete_when and renamed_from.
files:
  models/plans.sql: |
    {{ config(materialized='incremental', unique_key='id', meta={'keep_latest_by': 'lsn', 'delete_when': "op = 'D'"}) }}
    select id, cast(lsn as integer) as lsn, op from changes
steps:
  - sql: |
      create table changes (id integer, lsn decimal(12, 1), op varchar);
      insert into changes values (1, 10, 'I'), (2, 10, 'D'), (3, 10, 'I')
  - run: run
  - remove: models/plans.sql
  - write:
      models/accounts.sql: |
        {{ config(materialized='incremental', unique_key=var('key', 'account_id'),
                  meta={'renamed_from': 'plans', 'keep_latest_by': 'lsn', 'delete_when': "op = 'D'"}) }}
        select id as account_id, lsn, op from changes
      models/schema.yml: |
        models: [{name: accounts, columns: [{name: account_id, config: {meta: {renamed_from: id}}}]}]
  - sql: delete from changes; insert into changes values (1, 10.4, 'D'), (2, 9, 'I')
  - run: plan --rows
    contains: ['0 inserted, 0 updated, 1 deleted']
  - run: run
  - sql: delete from changes; insert into changes values (1, 10.2, 'U')
  - run: run
  - query: select account_id from accounts
    rows: [[3]]
  - run: "run --vars '{key: op}'"
    exit: 1
    contains: [tombstones, --full-refresh]
