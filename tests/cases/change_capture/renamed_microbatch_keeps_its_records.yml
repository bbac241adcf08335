about: A renamed microbatch model keeps its batch records, so it does not reload the windows that it has loaded.
dbt: Ignores renamed_from.
files:
  models/visits.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', begin='2025-01-01', batch_size='year') }}
    select id, seen_at from raw_visits
steps:
  - sql: |
      create table raw_visits (id integer, seen_at timestamp);
      insert into raw_visits values (1, '2025-06-01')
  - run: run
  - remove: models/visits.sql
  - write:
      models/fct_visits.sql: |
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', begin='2025-01-01', batch_size='year',
                  lookback=0, meta={'renamed_from': 'visits'}) }}
        select id as visit_id, seen_at from raw_visits
      models/schema.yml: |
        models: [{name: fct_visits, columns: [{name: visit_id, data_tests: [unique], config: {meta: {renamed_from: id}}}]}]
  - sql: delete from raw_visits
  - run: plan --rows
    contains: [1 batch, 0 deleted]
    excludes: [would fail]
  - run: build --audit
  - query: select visit_id from fct_visits
    rows: [[1]]
