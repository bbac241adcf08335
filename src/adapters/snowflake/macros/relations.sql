{% macro snowflake__get_columns_in_relation(relation) %}
  {% set columns = [] %}
  {% for column in _native.columns(relation) %}
    {% set is_sized = modules.re.match('\\w+\\([\\d, ]+\\)', column.dtype) %}
    {% do columns.append(api.Column.from_description(column.name, column.dtype) if is_sized else column) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}

{% macro snowflake__create_table_as(temporary, relation, compiled_code, language='sql') -%}
  {{ dbt._prelude(compiled_code) }}{{ _native.create_table_sql(temporary, relation, compiled_code, replace=true) }};
{% endmacro %}

{% macro snowflake__create_view_as(relation, sql) %}{{ dbt.default__get_replace_view_sql(relation, sql) }}{% endmacro %}

{% macro snowflake__can_clone_table() %}{{ return(true) }}{% endmacro %}

{% macro snowflake_dml_explicit_transaction(dml) %}begin;
{{ dml }}
;
commit;{% endmacro %}

{% macro snowflake__copy_grants() %}{{ return(config.get('copy_grants', false)) }}{% endmacro %}

{% macro snowflake__support_multiple_grantees_per_dcl_statement() %}{{ return(false) }}{% endmacro %}

{# Names under which projects call dbt-snowflake's own forms, from macros that wrap them. #}

{% macro snowflake__get_merge_sql(target, source_sql, unique_key, dest_columns, incremental_predicates=none) -%}
  {{ dbt.default__get_merge_sql(target, source_sql, unique_key, dest_columns, incremental_predicates) }}
{%- endmacro %}

{% macro snowflake__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) -%}
  {{ dbt.default__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates) }}
{%- endmacro %}
