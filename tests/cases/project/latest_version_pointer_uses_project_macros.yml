about: The project's naming macro and view materialization build the pointer, without the model's hooks.
dbt: same
files:
  macros/overrides.sql: |
    {% macro generate_latest_version_pointer_alias(custom_alias_name, node) %}
      {{ node.name }}_latest
    {% endmacro %}
    {% materialization view, adapter='duckdb' %}
      {% call statement('main') %}
        create or replace view {{ this }} as select *, 'custom' as origin from ({{ sql }})
      {% endcall %}
      {% do run_hooks(post_hooks) %}
      {% do adapter.commit() %}
      {{ return({'relations': [this.incorporate(type='view')]}) }}
    {% endmaterialization %}
  models/customers_v1.sql: |
    {{ config(materialized='table', post_hook='insert into hook_calls values (1)') }}
    select 1 as id
  models/schema.yml: |
    models:
      - {name: customers, config: {latest_version_pointer: {enabled: true}}, versions: [{v: 1}]}
steps:
  - sql: create table hook_calls (id integer)
  - run: run
  - query: select id, origin, (select count(*) from hook_calls) from customers_latest
    rows: [[1, custom, 1]]
