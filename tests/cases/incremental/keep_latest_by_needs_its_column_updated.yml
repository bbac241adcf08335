about: A merge that never updates the keep_latest_by column is rejected, because later batches could not be compared with it.
dbt: Ignores the setting.
files:
  models/tiers.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', merge_update_columns=['tier'], meta={'keep_latest_by': 'lsn'}) }}
    select 1 as id, 1 as lsn, 'basic' as tier
steps:
  - run: run
    exit: 1
    contains: [keep_latest_by, lsn, merge_update_columns]
