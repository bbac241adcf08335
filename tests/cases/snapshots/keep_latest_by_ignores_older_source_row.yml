about: With keep_latest_by, a source row that is older than the current version does not become a new version.
dbt: Ignores the setting and makes the older row current.
files:
  snapshots/tiers.sql: |
    {% snapshot tiers %}
    {{ config(unique_key='id', strategy='check', check_cols='all', hard_deletes='invalidate', meta={'keep_latest_by': 'lsn'}) }}
    select * from feed
    {% endsnapshot %}
steps:
  - sql: create table feed as select 1 as id, 20 as lsn union all select 2, 20
  - run: snapshot
  - sql: update feed set lsn = case when id = 1 then 10 else 30 end
  - run: snapshot
    contains: [skipped 1 row]
  - query: select id, lsn from tiers where dbt_valid_to is null order by 1
    rows: [[1, 20], [2, 30]]
