about: A misspelled, misplaced or malformed setting fails its node, in a run and in plan; other meta keys are the user's.
dbt: Ignores them.
files:
  models/misspelled.sql: "{{ config(materialized='incremental', unique_key='id', meta={'deleted_when': 'id = 1'}) }} select 1 as id"
  models/outside.sql: "{{ config(materialized='incremental', unique_key='id', delete_when='id = 1') }} select 1 as id"
  models/keyless.sql: "{{ config(materialized='incremental', meta={'delete_when': 'id = 1'}) }} select 1 as id"
  models/rebuilt.sql: "{{ config(materialized='table', meta={'delete_when': 'id = 1'}) }} select 1 as id"
  models/unknown.sql: "{{ config(materialized='incremental', unique_key='id', meta={'delete_when': 'op = 1'}) }} select 1 as id"
  models/malformed.sql: "{{ config(materialized='incremental', meta={'renamed_from': true}) }} select 1 as id"
  models/valid.sql: "{{ config(materialized='incremental', meta={'renamed_to': 'a', 'created_from': 'b'}) }} select 1 as id"
  snapshots/snapshots.yml: |
    snapshots:
      - name: checked
        relation: ref('valid')
        config: {unique_key: id, strategy: check, check_cols: all, meta: {source_history: true}}
      - name: deleting
        relation: ref('valid')
        config: {unique_key: id, strategy: timestamp, updated_at: id, hard_deletes: invalidate, meta: {source_history: true}}
steps:
  - run: plan
    contains: &errors
      - did you mean 'delete_when'?
      - delete_when is set outside meta
      - meta.delete_when requires a unique_key
      - meta.delete_when applies only to an incremental model
      - meta.delete_when (op = 1) cannot be evaluated
      - meta.renamed_from must be a non-empty string
      - meta.source_history requires strategy 'timestamp'
      - meta.source_history cannot be combined with hard_deletes
  - run: build
    exit: 1
    contains: *errors
  - query: select id from valid
    rows: [[1]]
