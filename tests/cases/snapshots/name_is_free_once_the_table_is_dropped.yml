about: A seed, stored test or incremental model may not take a snapshot's table, in any letter case; once the table is dropped, a model may have the name for good.
dbt: Replaces the history.
files:
  snapshots/history.sql: |
    {% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }} select 1 as id {% endsnapshot %}
steps:
  - run: snapshot
  - remove: snapshots/history.sql
  - write: {seeds/HISTORY.csv: "id\n2\n"}
  - run: seed --full-refresh
    exit: 1
    error_codes: [history_protected]
    contains: [snapshot]
  - remove: seeds/HISTORY.csv
  - write: {tests/history.sql: "{{ config(store_failures=true, schema=none) }} select 2 as id"}
  - run: test
    exit: 1
    error_codes: [history_protected]
    contains: [snapshot]
  - remove: tests/history.sql
  - write: {models/history.sql: "{{ config(materialized='incremental') }} select 3 as id, 'x' as dbt_scd_id"}
  - run: run
    exit: 1
    error_codes: [history_protected]
  - query: select id from history
    rows: [[1]]
  - sql: drop table history
  - run: run
  - run: run --full-refresh
  - query: select id from history
    rows: [[3]]
