about: A snapshot's key may be an expression, and its updated_at a number, text or a timestamp with a zone.
dbt: same
files:
  dbt_project.yml: |
    name: shop
    version: '1.0'
    profile: shop
    snapshots: {+strategy: timestamp, +unique_key: "port || '-' || slot"}
  snapshots/all.sql: |
    {% snapshot by_number %}{{ config(updated_at='revision') }} select * from berths {% endsnapshot %}
    {% snapshot by_text %}{{ config(updated_at='as_text') }} select * from berths {% endsnapshot %}
    {% snapshot by_zoned %}{{ config(updated_at='as_text::timestamptz') }} select * from berths {% endsnapshot %}
steps:
  - sql: create table berths as select 'east' as port, unnest([1, 2]) as slot, 1 as revision, '2025-01-01' as as_text
  - run: snapshot
  - sql: update berths set revision = 2, as_text = '2025-02-01' where slot = 2
  - run: snapshot -s by_number by_text
  - query: select slot, dbt_valid_from, dbt_valid_to from by_number order by 1, 2
    rows: [[1, 1, null], [2, 1, 2], [2, 2, null]]
  - query: select slot, dbt_valid_from, dbt_valid_to from by_text order by 1, 2
    rows: [[1, '2025-01-01', null], [2, '2025-01-01', '2025-02-01'], [2, '2025-02-01', null]]
  - run: snapshot -s by_zoned
    env: {TZ: UTC}
  - query: select slot, dbt_valid_to from by_zoned order by 1, dbt_valid_from
    rows: [[1, null], [2, '2025-02-01 00:00:00+00'], [2, null]]
