about: check_cols may exclude columns from a star.
dbt: same
files:
  snapshots/items.sql: |
    {% snapshot items %}
    {{ config(unique_key='id', strategy='check', check_cols=['* exclude (synced_at, batch_id)']) }}
    select * from raw_items
    {% endsnapshot %}
steps:
  - sql: create table raw_items as select id, 10 as price, 1 as synced_at, 1 as batch_id from range(1, 3) t(id)
  - run: snapshot
  - sql: update raw_items set synced_at = 2, batch_id = 2, price = 9 + id
  - run: snapshot
  - query: select id, count(*) from items group by id order by id
    rows: [[1, 1], [2, 2]]
