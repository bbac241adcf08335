about: A project's materialization can stage a batch, follow its new columns and publish it with the built-in strategies, under a contract.
dbt: same
files:
  macros/upsert.sql: |
    {% materialization upsert, default %}
      {% set table = this.incorporate(type='table') %}
      {% if load_relation(this) is none %}
        {% call statement('main') %}{{ create_table_as(false, table, sql) }}{% endcall %}
      {% else %}
        {% set batch = make_temp_relation(table) %}
        {% do run_query(create_table_as(true, batch, sql)) %}
        {% set columns = process_schema_changes('append_new_columns', batch, table) %}
        {% set strategy = adapter.get_incremental_strategy_macro(context, config.get('incremental_strategy')) %}
        {% call statement('main') %}
          {{ strategy({'target_relation': table, 'temp_relation': batch, 'unique_key': 'id', 'dest_columns': columns, 'incremental_predicates': none}) }}
        {% endcall %}
      {% endif %}
      {% do adapter.commit() %}
      {{ return({'relations': [table]}) }}
    {% endmaterialization %}
  models/merged.sql: "{{ config(materialized='upsert', incremental_strategy='merge') }} select * from arrivals"
  models/replaced.sql: "{{ config(materialized='upsert', incremental_strategy='delete+insert') }} select * from arrivals"
  models/promised.sql: "{{ config(materialized='upsert', contract={'enforced': true}) }} select * from arrivals"
  models/properties.yml: |
    models:
      - name: promised
        columns: [{name: id, data_type: int, constraints: [{type: not_null}]}, {name: port, data_type: string}]
steps:
  - sql: create table arrivals as from (values (1, 'Oban'), (2, 'Leith')) t(id, port)
  - run: run
  - query: select column_name, is_nullable from duckdb_columns() where table_name = 'promised' order by 1
    rows: [[id, false], [port, true]]
  - sql: create or replace table arrivals as from (values (2, 'Wick', 7), (3, 'Ayr', 8)) t(id, port, crew)
  - run: run
    exit: 1
    contains: [enforced contract that failed, crew]
  - query: from merged union from replaced order by 1
    rows: [[1, Oban, null], [2, Wick, 7], [3, Ayr, 8]]
