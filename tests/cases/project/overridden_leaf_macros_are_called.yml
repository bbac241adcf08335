about: A project's create_table_as, create_view_as and get_merge_sql are called; an override that drumlin would never call is rejected by name.
dbt: Calls snapshot_merge_sql too, and on DuckDB never calls get_merge_sql.
files:
  macros/own.sql: |
    {% macro create_table_as(temporary, relation, sql) %}
      create {{ 'temporary' if temporary }} table {{ relation }} as select *, 'own' as made_by from ({{ sql }})
    {% endmacro %}
    {% macro duckdb__create_view_as(relation, sql) %}create view {{ relation }} as select 'own' as made_by{% endmacro %}
    {% macro get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates) %}
      insert into {{ target }} select -{{ unique_key }}, made_by from {{ source }}
    {% endmacro %}
    {% macro snapshot_merge_sql(target, source, insert_cols) %}select 1{% endmacro %}
  models/stored.sql: "{{ config(materialized='table') }} select 1 as id"
  models/seen.sql: select 1 as id
  models/merged.sql: "{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }} select 1 as id"
  snapshots/kept.sql: "{% snapshot kept %}{{ config(unique_key='id', strategy='check', check_cols='all') }} select 1 as id {% endsnapshot %}"
steps:
  - run: run
  - run: run
  - query: select stored.made_by, seen.made_by, merged.* from stored, seen, merged order by merged.id
    rows: [[own, own, -1, own], [own, own, 1, own]]
  - run: snapshot
  - run: snapshot
    exit: 1
    contains: [snapshot_merge_sql]
