about: A dropped or ignored column is a warning, which -q shows, the summary counts, and --warn-error turns into a failure that changes nothing.
dbt: Reports nothing.
files:
  models/synced.sql: |
    {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
    select 1 as id {{ ", 2 as legacy" if not is_incremental() }}
  models/ignoring.sql: |
    {{ config(materialized='incremental') }}
    select 1 as id {{ ", 2 as recent" if is_incremental() }}
steps:
  - run: run
  - run: run --warn-error
    exit: 1
    contains: [ColumnDropped, NewColumnIgnored, ERROR=2]
  - query: select id, legacy from synced
    rows: [[1, 2]]
  - run: run -q -s synced
    contains: [WARNING, dropped column legacy]
  - run: run
    contains: [skipped new column recent, Completed with 1 warning, PASS=1 WARN=1]
  - run: "run --warn-error-options '{error: all, silence: [NewColumnIgnored]}'"
    contains: [PASS=2 WARN=0]
