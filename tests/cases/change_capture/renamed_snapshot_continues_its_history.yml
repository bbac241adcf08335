about: A renamed snapshot and column keep their history and its protection, which a model cannot take over.
dbt: Starts a new history.
files:
  snapshots/old.sql: |
    {% snapshot old_snap %}
    {{ config(unique_key='id', strategy='check', check_cols='all') }} select id, tier from tiers
    {% endsnapshot %}
steps:
  - sql: create table tiers (id integer, tier varchar); insert into tiers values (1, 'bronze'), (2, 'gold')
  - run: snapshot
  - remove: snapshots/old.sql
  - write: {models/other.sql: "{{ config(materialized='incremental', meta={'renamed_from': 'old_snap'}) }} select 1 as id"}
  - run: run
    exit: 1
    error_codes: [history_protected]
  - remove: models/other.sql
  - write:
      snapshots/new.sql: |
        {% snapshot new_snap %}
        {{ config(unique_key='id', strategy='check', check_cols='all', meta={'renamed_from': 'old_snap'}) }}
        select id, tier as {{ var('name', 'grade') }} from tiers
        {% endsnapshot %}
      snapshots/schema.yml: |
        snapshots: [{name: new_snap, columns: [{name: grade, config: {meta: {renamed_from: tier}}}]}]
      models/reader.sql: select grade from {{ ref('new_snap') }}
  - sql: update tiers set tier = 'silver' where id = 1
  - run: plan --rows
    contains: ['1 opened, 1 closed']
    excludes: [would fail]
  - run: build
    contains: ['1 opened, 1 closed']
    excludes: [from scratch]
  - run: "snapshot --vars '{name: tier}'"
    exit: 1
    error_codes: [rename_conflict]
  - query: select grade from reader order by 1
    rows: [[bronze], [gold], [silver]]
