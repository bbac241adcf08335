about: An expression in check_cols is evaluated on the stored row and on the source's.
dbt: Takes it for a new column, and adds a version of every row on each run.
files:
  snapshots/items.sql: |
    {% snapshot items %}
    {{ config(unique_key='id', strategy='check', check_cols=['lower(label) as folded', 'price + tax']) }}
    select * from raw_items
    {% endsnapshot %}
steps:
  - sql: create table raw_items as select id, 'tea' as label, 10 as price, 1 as tax from range(1, 4) t(id)
  - run: snapshot
  - sql: update raw_items set label = 'TEA', price = 9, tax = 2 where id = 1
  - sql: update raw_items set label = 'rye' where id = 2
  - sql: update raw_items set tax = 2 where id = 3
  - run: snapshot
  - run: snapshot
  - query: select id, count(*) from items group by id order by id
    rows: [[1, 1], [2, 2], [3, 2]]
