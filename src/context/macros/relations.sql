{# Finding, naming, creating, renaming and dropping relations and schemas. #}

{% macro load_cached_relation(relation) %}
  {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}
{% endmacro %}

{% macro load_relation(relation) %}{{ return(load_cached_relation(relation)) }}{% endmacro %}

{% macro default__get_or_create_relation(database, schema, identifier, type) %}
  {% set stored = adapter.get_relation(database, schema, identifier) %}
  {{ return((stored is not none, stored or api.Relation.create(database, schema, identifier, type))) }}
{% endmacro %}

{% macro default__make_temp_relation(base_relation, suffix='__dbt_tmp') %}
  {{ return(base_relation.replace_path(identifier=base_relation.identifier ~ suffix)) }}
{% endmacro %}

{% macro default__make_intermediate_relation(base_relation, suffix='__dbt_tmp') %}
  {{ return(dbt.default__make_temp_relation(base_relation, suffix)) }}
{% endmacro %}

{% macro default__make_backup_relation(base_relation, backup_relation_type, suffix='__dbt_backup') %}
  {{ return(dbt.default__make_temp_relation(base_relation, suffix).incorporate(type=backup_relation_type)) }}
{% endmacro %}

{% macro default__create_schema(relation) -%}
  {%- call statement('create_schema') %}{{ _native.create_schema_sql(relation) }}{% endcall -%}
{%- endmacro %}

{% macro default__drop_schema(relation) -%}
  {%- call statement('drop_schema') %}{{ _native.drop_schema_sql(relation) }}{% endcall -%}
{%- endmacro %}

{% macro default__drop_schema_named(schema_name) -%}
  {%- do adapter.drop_schema(api.Relation.create(schema=schema_name)) -%}
{%- endmacro %}

{% macro default__information_schema_name(database) %}{{ database ~ '.' if database }}INFORMATION_SCHEMA{% endmacro %}

{% macro default__list_schemas(database) %}
  {% do return(none) if not execute %}
  {{ return(_native.table(['schema_name'], adapter.list_schemas(database) | batch(1))) }}
{% endmacro %}

{% macro default__check_schema_exists(information_schema, schema) %}
  {{ return(_native.table(['count'], [[adapter.check_schema_exists(information_schema.database, schema) | int]])) }}
{% endmacro %}

{% macro default__list_relations_without_caching(schema_relation) %}
  {% set rows = [] %}
  {% for found in adapter.list_relations_without_caching(schema_relation) %}
    {% do rows.append([found.database, found.identifier, found.schema, found.type]) %}
  {% endfor %}
  {{ return(_native.table(['database', 'name', 'schema', 'type'], rows)) }}
{% endmacro %}

{% macro _sql_header() %}{{ config.get('sql_header') or '' }}
{% endmacro %}

{# What comes before the statement that builds the model from `sql`, once its contract holds. #}
{% macro _prelude(sql) %}
  {%- do get_assert_columns_equivalent(sql) if (config.get('contract') or {}).get('enforced') -%}
  {{ dbt._sql_header() -}}
{% endmacro %}

{% macro create_table_as(temporary, relation, compiled_code, language='sql') %}
  {% if language != 'sql' %}
    {% do exceptions.raise_compiler_error('create_table_as() takes only SQL, not ' ~ language) %}
  {% endif %}
  {{ return(adapter.dispatch('create_table_as', 'dbt')(temporary, relation, compiled_code)) }}
{% endmacro %}

{% macro default__create_table_as(temporary, relation, sql) -%}
  {{ dbt._prelude(sql) }}{{ _native.create_table_sql(temporary, relation, sql) }};
{% endmacro %}

{% macro default__get_create_table_as_sql(temporary, relation, sql) -%}
  {{ return(create_table_as(temporary, relation, sql)) }}
{%- endmacro %}

{% macro default__get_replace_table_sql(relation, sql) -%}
  {{ dbt._prelude(sql) }}{{ _native.create_table_sql(false, relation, sql, replace=true) }};
{% endmacro %}

{% macro default__create_view_as(relation, sql) -%}
  {{ dbt._prelude(sql) }}{{ _native.create_view_sql(relation, sql) }};
{% endmacro %}

{% macro default__get_create_view_as_sql(relation, sql) %}{{ return(create_view_as(relation, sql)) }}{% endmacro %}

{% macro default__get_replace_view_sql(relation, sql) -%}
  {{ dbt._prelude(sql) }}{{ _native.create_view_sql(relation, sql, replace=true) }};
{% endmacro %}

{% macro default__get_create_sql(relation, sql) %}
  {% do return(get_create_view_as_sql(relation, sql)) if relation.is_view %}
  {% do return(get_create_table_as_sql(false, relation, sql)) if relation.is_table %}
  {% do exceptions.raise_compiler_error('get_create_sql() cannot create a relation of type ' ~ relation.type) %}
{% endmacro %}

{% macro default__get_replace_sql(existing_relation, target_relation, sql) -%}
  {{ get_create_intermediate_sql(target_relation, sql) }}
  {{ get_drop_sql(existing_relation) }};
  {{ get_rename_intermediate_sql(target_relation) }}
{%- endmacro %}

{% macro default__get_create_intermediate_sql(relation, sql) -%}
  {%- set intermediate = make_intermediate_relation(relation) -%}
  {{ get_drop_sql(intermediate) }};
  {{ get_create_sql(intermediate, sql) }}
{%- endmacro %}

{% macro default__get_rename_intermediate_sql(relation) -%}
  {{ get_rename_sql(make_intermediate_relation(relation), relation.identifier) }}
{%- endmacro %}

{% macro default__get_create_backup_sql(relation) -%}
  {{ get_drop_backup_sql(relation) }};
  {{ get_rename_sql(relation, make_backup_relation(relation, relation.type).identifier) }}
{%- endmacro %}

{% macro default__get_drop_backup_sql(relation) -%}
  {{ get_drop_sql(make_backup_relation(relation, relation.type)) }}
{%- endmacro %}

{% macro default__get_drop_sql(relation) %}{{ _native.drop_sql(relation) }}{% endmacro %}

{% macro default__drop_table(relation) %}{{ _native.drop_sql(relation.incorporate(type='table')) }}{% endmacro %}

{% macro default__drop_view(relation) %}{{ _native.drop_sql(relation.incorporate(type='view')) }}{% endmacro %}

{% macro default__drop_materialized_view(relation) -%}
  {{ _native.drop_sql(relation.incorporate(type='materialized_view')) }}
{%- endmacro %}

{% macro default__drop_relation(relation) -%}
  {%- call statement('drop_relation', auto_begin=false) %}{{ get_drop_sql(relation) }}{% endcall -%}
{%- endmacro %}

{% macro drop_relation_if_exists(relation) -%}
  {%- do adapter.drop_relation(relation) if relation is not none -%}
{%- endmacro %}

{% macro default__handle_existing_table(full_refresh, old_relation) -%}
  {%- do adapter.drop_relation(old_relation) -%}
{%- endmacro %}

{% macro create_or_replace_view() %}{{ return(materialization_view_default()) }}{% endmacro %}

{% macro default__truncate_relation(relation) -%}
  {%- call statement('truncate_relation') %}truncate table {{ relation.render() }}{% endcall -%}
{%- endmacro %}

{% macro default__rename_relation(from_relation, to_relation) -%}
  {%- call statement('rename_relation') %}{{ _native.rename_sql(from_relation, to_relation) }}{% endcall -%}
{%- endmacro %}

{% macro default__get_rename_sql(relation, new_name) -%}
  {{ _native.rename_sql(relation, relation.replace_path(identifier=new_name)) }}
{%- endmacro %}

{% macro default__get_rename_table_sql(relation, new_name) -%}
  {{ dbt.default__get_rename_sql(relation.incorporate(type='table'), new_name) }}
{%- endmacro %}

{% macro default__get_rename_view_sql(relation, new_name) -%}
  {{ dbt.default__get_rename_sql(relation.incorporate(type='view'), new_name) }}
{%- endmacro %}

{% macro default__can_clone_table() %}{{ return(false) }}{% endmacro %}

{% macro default__create_indexes(relation) -%}
  {%- for index in config.get('indexes') or [] -%}
    {%- set sql = get_create_index_sql(relation, index) -%}
    {%- do run_query(sql) if sql -%}
  {%- endfor -%}
{%- endmacro %}

{% macro default__get_create_index_sql(relation, index_dict) %}{{ return(none) }}{% endmacro %}
