about: Under both keyed strategies an older or undated row never replaces the stored row, and a row with the same value does.
dbt: Ignores the setting and overwrites the stored row.
files:
  models/merged.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key=['id', 'site'], meta={'keep_latest_by': 'lsn'}) }}
    select * from feed
  models/replaced.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key=['id', 'site'], meta={'keep_latest_by': 'lsn'}) }}
    select * from feed
steps:
  - sql: |
      create table feed (id int, site int, lsn int, tier varchar);
      insert into feed values (1, null, 20, 'old'), (2, 1, 20, 'old'), (3, 1, 20, 'old'), (4, 1, 20, 'old'), (5, 1, null, 'old')
  - run: run
  - sql: |
      delete from feed;
      insert into feed values (1, null, 10, 'new'), (2, 1, null, 'new'), (3, 1, 20, 'new'), (4, 1, 30, 'new'), (5, 1, 1, 'new'), (6, 1, 1, 'new')
  - run: plan --rows
    contains: [skipped 2 rows]
  - run: run
    contains: ['1 inserted, 3 updated', skipped 2 rows]
  - query: select id, tier from merged order by 1
    rows: &expected [[1, old], [2, old], [3, new], [4, new], [5, new], [6, new]]
  - query: select id, tier from replaced order by 1
    rows: *expected
