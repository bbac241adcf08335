about: A late version that falls before a stored deletion ends at that deletion, and keep_latest_by picks between rows with one key and time.
dbt: Ignores source_history.
files:
  snapshots/snap.sql: |
    {% snapshot snap %}
    {{ config(unique_key='id', strategy='timestamp', updated_at='changed_at', meta=var('meta', {})) }}
    select * from tiers
    {% endsnapshot %}
steps:
  - sql: |
      create table tiers (id integer, tier varchar, changed_at timestamp, revision integer);
      insert into tiers values (1, 'bronze', '2026-01-01', 1)
  - run: snapshot
  - sql: |
      update snap set dbt_valid_to = '2026-03-01';
      insert into tiers values (1, 'silver', '2026-02-01', 2), (1, 'gold', '2026-04-01', 1), (1, 'copper', '2026-01-01', 2)
  - run: "snapshot --vars '{meta: {source_history: true, keep_latest_by: revision}}'"
  - sql: delete from tiers; insert into tiers values (1, 'older', '2026-02-01', 1)
  - run: "snapshot --vars '{meta: {source_history: true, keep_latest_by: revision}}'"
    contains: [skipped 1 row older by revision]
  - query: select tier, dbt_valid_from::date, dbt_valid_to::date from snap order by dbt_valid_from
    rows:
      - [copper, '2026-01-01', '2026-02-01']
      - [silver, '2026-02-01', '2026-03-01']
      - [gold, '2026-04-01', null]
