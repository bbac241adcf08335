about: A merge takes conditions, set expressions and whole clauses.
dbt: same
files:
  models/conditional.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              merge_update_condition='DBT_INTERNAL_SOURCE.n > 10', merge_insert_condition='DBT_INTERNAL_SOURCE.id < 5',
              merge_update_set_expressions={'n': 'DBT_INTERNAL_DEST.n + DBT_INTERNAL_SOURCE.n'}) }}
    select * from raw_counts
  models/mirrored.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', merge_clauses={
        'when_matched': [{'action': 'do_nothing', 'condition': 'DBT_INTERNAL_SOURCE.n < 10'}, {'action': 'update', 'mode': 'by_name'}],
        'when_not_matched': [{'action': 'insert', 'mode': 'by_name'}, {'action': 'delete', 'by': 'source'}]}) }}
    select * from raw_counts
steps:
  - sql: create table raw_counts as select * from (values (1, 1), (2, 2), (3, 3)) t(id, n)
  - run: run
  - sql: delete from raw_counts; insert into raw_counts values (1, 20), (2, 5), (4, 4), (5, 5)
  - run: run
  - query: select * from conditional order by 1
    rows: [[1, 21], [2, 2], [3, 3], [4, 4]]
  - query: select * from mirrored order by 1
    rows: [[1, 20], [2, 2], [4, 4], [5, 5]]
