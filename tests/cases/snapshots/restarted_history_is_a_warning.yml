about: A snapshot whose table has disappeared warns even under -q, and creates no table under --warn-error.
dbt: Starts a new history and reports nothing.
files:
  snapshots/tiers.sql: |
    {% snapshot tiers %}
    {{ config(unique_key='id', strategy='check', check_cols='all') }}
    select 1 as id
    {% endsnapshot %}
steps:
  - run: snapshot --warn-error
  - sql: drop table tiers
  - run: snapshot --warn-error
    exit: 1
    contains: [SnapshotHistoryRestarted]
  - query: select count(*) from information_schema.tables where table_name = 'tiers'
    rows: [[0]]
  - run: snapshot -q
    contains: [WARNING, drumlin restore]
