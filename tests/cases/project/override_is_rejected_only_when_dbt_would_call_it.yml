about: An override of a step of a built-in materialization is rejected only in a run in which dbt would call it.
dbt: Calls the overrides.
files:
  macros/own.sql: |
    {% macro alter_column_type(relation, column_name, new_column_type) %}{% endmacro %}
    {% macro alter_relation_add_remove_columns(relation, add_columns, remove_columns) %}{% endmacro %}
    {% macro get_merge_update_columns(included, excluded, columns) %}{% endmacro %}
    {% macro rename_relation(from_relation, to_relation) %}{% endmacro %}
    {% macro snapshot_check_all_get_existing_columns(node, target_exists, check_cols_config) %}{% endmacro %}
    {% macro get_expected_sql(rows, types, quoted) %}{% endmacro %}
  models/orders.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }}
    select 1 as id {{ var('more', '') }}
  models/tests.yml: |
    unit_tests:
      - {name: as_sql, model: orders, overrides: {macros: {is_incremental: false}}, given: [], expect: {format: sql, rows: select 1 as id}}
      - {name: as_rows, model: orders, overrides: {macros: {is_incremental: false}}, given: [], expect: {rows: [{id: 1}]}}
  snapshots/history.sql: |
    {% snapshot history %}
    {{ config(unique_key='id', strategy='timestamp', updated_at='seen_at') }}
    select 1 as id, timestamp '2026-01-01' as seen_at
    {% endsnapshot %}
steps:
  - run: build --exclude as_rows
  - run: build --exclude as_rows
  - {run: test -s as_rows, exit: 1, contains: [get_expected_sql]}
  - {run: "run --vars '{more: \", 2 as total\"}'", exit: 1, contains: [alter_relation_add_remove_columns]}
  - {run: run --full-refresh, exit: 1, contains: [rename_relation]}
  - query: select * from orders
    rows: [[1]]
