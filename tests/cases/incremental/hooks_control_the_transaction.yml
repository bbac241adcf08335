about: Hooks may end the transaction and begin another, within one list or across pre-hooks and post-hooks.
dbt: same
files:
  models/inside.sql: |
    {{ config(materialized='incremental', post_hook=['commit', 'insert into {{ this }} values (2)', 'begin']) }}
    select 1 as id
  models/across.sql: |
    {{ config(materialized='incremental', pre_hook='commit', post_hook='begin') }}
    select 1 as id
  models/outside.sql: |
    {{ config(materialized='incremental',
              post_hook=[after_commit('begin'), after_commit('delete from {{ this }}'), after_commit('rollback')]) }}
    select 1 as id
steps:
  - run: run
  - query: select (select count(*) from inside), (select count(*) from across), (select count(*) from outside)
    rows: [[2, 1, 1]]
