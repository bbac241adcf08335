about: A stored row is not deleted as absent from the batch because the batch has only an older version of it.
dbt: Overwrites the stored row with the older one.
files:
  models/tiers.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', meta={'keep_latest_by': 'lsn'},
              merge_clauses={'when_not_matched': [{'action': 'insert'}, {'by': 'source', 'action': 'delete'}]}) }}
    select * from feed
steps:
  - sql: create table feed as select 1 as id, 20 as lsn union all select 2, 20
  - run: run
  - sql: update feed set lsn = 10 where id = 1
  - run: run
    exit: 1
    contains: ['by: source']
  - sql: delete from feed
  - run: run
    exit: 1
    error_codes: [empty_batch]
    contains: [allow_empty]
  - query: select * from tiers order by 1
    rows: [[1, 20], [2, 20]]
