{# A connection outlives its node, so each temporary table gets a name of its own. #}
{% macro duckdb__make_temp_relation(base_relation, suffix) %}
  {{ return(_native.temporary_relation(base_relation, suffix ~ py_current_timestring())) }}
{% endmacro %}

{% macro duckdb__apply_grants(relation, grant_config, should_revoke=true) -%}
  {%- do adapter.warn_once('Grants for relations are not supported by DuckDB') if grant_config -%}
{%- endmacro %}

{# The name is new each time, since the table being replaced may still hold the last one. #}
{% macro duckdb__get_create_index_sql(relation, index_dict) -%}
  {%- if index_dict is not mapping or index_dict.columns is string or not index_dict.columns -%}
    {%- do exceptions.raise_compiler_error("Each of 'indexes' needs a list of 'columns', unlike " ~ index_dict) -%}
  {%- endif -%}
  create {{ 'unique ' if index_dict.unique }}index "{{ local_md5(relation.render() ~ index_dict ~ py_current_timestring()) }}"
  on {{ relation.render() }} ({{ index_dict.columns | join(', ') }});
{%- endmacro %}

{% macro drop_indexes_on_relation(relation) -%}
  {%- set query -%}
    select index_name from duckdb_indexes()
    where database_name = {{ _native.literal(relation.database) }}
      and schema_name = {{ _native.literal(relation.schema) }}
      and table_name = {{ _native.literal(relation.identifier) }}
  {%- endset -%}
  {%- for row in run_query(query) -%}
    {%- do run_query('drop index ' ~ relation.replace_path(identifier=row[0]).quote(identifier=true).render()) -%}
  {%- endfor -%}
{%- endmacro %}

{% macro location_exists(location) %}{{ return(adapter.location_exists(location)) }}{% endmacro %}

{# Names under which projects call dbt-duckdb's own forms, from macros that wrap them. #}

{% macro duckdb__create_table_as(temporary, relation, compiled_code, language='sql') -%}
  {{ dbt.default__create_table_as(temporary, relation, compiled_code) }}
{%- endmacro %}

{% macro duckdb__create_view_as(relation, sql) %}{{ dbt.default__create_view_as(relation, sql) }}{% endmacro %}

{% macro duckdb__create_schema(relation) %}{{ dbt.default__create_schema(relation) }}{% endmacro %}

{% macro duckdb__drop_relation(relation) %}{{ dbt.default__drop_relation(relation) }}{% endmacro %}

{% macro duckdb__get_columns_in_relation(relation) %}{{ return(_native.columns(relation)) }}{% endmacro %}

{% macro duckdb__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) -%}
  {{ dbt.default__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates) }}
{%- endmacro %}

{% macro duckdb__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates) -%}
  {{ dbt.default__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates) }}
{%- endmacro %}
