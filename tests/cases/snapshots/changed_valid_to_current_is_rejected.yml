about: Changing or removing dbt_valid_to_current is rejected while rows still end at the old value.
dbt: Opens a second row for every key.
files:
  snapshots/snap_boats.sql: |
    {% snapshot snap_boats %}
    {{ config(unique_key='id', strategy='check', check_cols='all', dbt_valid_to_current=env_var("END", "") or none) }}
    select 7041 as id
    {% endsnapshot %}
steps:
  - run: snapshot
    env: {END: "date '9999-12-31'"}
  - run: snapshot
    exit: 1
    error_codes: [invalid_history]
    contains: [dbt_valid_to_current, '7041']
  - run: snapshot
    env: {END: "date '2999-12-31'"}
    exit: 1
    error_codes: [invalid_history]
  - query: select count(*) from snap_boats
    rows: [[1]]
