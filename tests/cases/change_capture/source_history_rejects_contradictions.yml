about: Two different rows with one key and time are rejected, in one run or two; a new column is filled in; dropped versions stay.
dbt: Ignores source_history.
files:
  snapshots/snap.sql: |
    {% snapshot snap %}
    {{ config(unique_key='id', strategy='timestamp', updated_at='changed_at', meta={'source_history': true}) }}
    select id, tier, changed_at{{ var('extra', '') }} from tiers
    {% endsnapshot %}
steps:
  - sql: |
      create table tiers (id integer, tier varchar, changed_at timestamp);
      insert into tiers values (1, 'bronze', '2026-01-01'), (1, 'gold', '2026-03-01'), (1, 'gold', '2026-03-01')
  - run: snapshot
  - sql: insert into tiers values (2, 'a', '2026-01-01'), (2, 'b', '2026-01-01')
  - run: snapshot
    exit: 1
    error_codes: [duplicate_key]
    contains: ["id = '2'", these rows differ]
  - sql: delete from tiers; insert into tiers values (1, 'silver', '2026-03-01')
  - run: snapshot
    exit: 1
    error_codes: [duplicate_key]
    contains: ["id = '1'", differs in tier]
  - sql: update tiers set changed_at = null
  - run: snapshot
    exit: 1
    contains: [(changed_at) is null in 1 row]
  - sql: delete from tiers; insert into tiers values (1, 'trial', '2025-12-01'), (1, 'gold', '2026-03-01')
  - run: "plan --rows --vars '{extra: \", 7 as seats\"}'"
    contains: ['1 inserted, 1 updated']
  - run: "build --audit --vars '{extra: \", 7 as seats\"}'"
    contains: ['1 opened, 0 closed', revised 1 stored version]
  - run: "snapshot --vars '{extra: \", 7 as seats\"}'"
    excludes: [revised]
  - query: select tier, seats, dbt_valid_from::date, dbt_valid_to::date from snap order by dbt_valid_from
    rows:
      - [trial, 7, '2025-12-01', '2026-01-01']
      - [bronze, null, '2026-01-01', '2026-03-01']
      - [gold, 7, '2026-03-01', null]
  - run: verify
