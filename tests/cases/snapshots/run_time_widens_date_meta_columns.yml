about: When updated_at is a date, a deletion dated by the run time widens the meta column rather than losing its time of day.
dbt: Cuts the run time to a date.
files:
  macros/clock.sql: "{% macro snapshot_get_time() %}timestamp '2025-06-01 12:30:00'{% endmacro %}"
  snapshots/snap_boats.sql: |
    {% snapshot snap_boats %}
    {{ config(unique_key='id', strategy='timestamp', updated_at='changed_on', hard_deletes='invalidate') }}
    select * from boats
    {% endsnapshot %}
steps:
  - sql: create table boats as select unnest([1, 2]) as id, date '2025-01-01' as changed_on
  - run: snapshot
  - sql: update boats set changed_on = '2025-02-01' where id = 1
  - run: snapshot
    contains: [1 opened, 1 closed]
    excludes: [widened]
  - sql: delete from boats where id = 2
  - run: snapshot
    contains: [widened dbt_valid_to]
  - query: select id, dbt_valid_from, dbt_valid_to from snap_boats order by 1, 2
    rows: [[1, '2025-01-01', '2025-02-01 00:00:00'], [1, '2025-02-01', null], [2, '2025-01-01', '2025-06-01 12:30:00']]
