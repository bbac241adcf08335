{# The incremental strategies as SQL, for a project's own materializations and strategies to call.
   The statements come from the same planners as those of the built-in materialization. #}

{% macro get_insert_into_sql(target_relation, temp_relation, dest_columns) -%}
  {{ _native.append_sql(target_relation, temp_relation, dest_columns) }}
{%- endmacro %}

{% macro default__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) -%}
  {{ dbt._sql_header() }}{{ _native.merge_sql(target, source, dest_columns, unique_key, incremental_predicates) }}
{% endmacro %}

{% macro default__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) -%}
  {{ _native.delete_insert_sql(target, source, dest_columns, unique_key, incremental_predicates) }}
{% endmacro %}

{% macro default__get_insert_overwrite_merge_sql(target, source, dest_columns, predicates=none, include_sql_header=false) -%}
  {{ dbt._sql_header() if include_sql_header }}{{ _native.overwrite_sql(target, source, dest_columns, none, predicates) }}
{% endmacro %}

{% macro default__get_incremental_append_sql(arg_dict) %}
  {{ return(get_insert_into_sql(arg_dict.target_relation, arg_dict.temp_relation, arg_dict.dest_columns)) }}
{% endmacro %}

{% macro _call_keyed_strategy(strategy, given) %}
  {{ return(strategy(
    given.target_relation, given.temp_relation, given.get('unique_key'), given.dest_columns,
    given.get('incremental_predicates'))) }}
{% endmacro %}

{% macro default__get_incremental_merge_sql(arg_dict) %}
  {{ return(dbt._call_keyed_strategy(get_merge_sql, arg_dict)) }}
{% endmacro %}

{% macro default__get_incremental_delete_insert_sql(arg_dict) %}
  {{ return(dbt._call_keyed_strategy(get_delete_insert_merge_sql, arg_dict)) }}
{% endmacro %}

{% macro default__get_incremental_insert_overwrite_sql(arg_dict) %}
  {{ return(get_insert_overwrite_merge_sql(
    arg_dict.target_relation, arg_dict.temp_relation, arg_dict.dest_columns,
    arg_dict.get('incremental_predicates'))) }}
{% endmacro %}

{% macro default__get_incremental_microbatch_sql(arg_dict) %}
  {{ return(_native.window_sql(
    arg_dict.target_relation, arg_dict.temp_relation, arg_dict.dest_columns, none,
    arg_dict.get('incremental_predicates'))) }}
{% endmacro %}

{% macro default__get_incremental_default_sql(arg_dict) %}
  {% set strategy = _native.default_strategy(arg_dict.get('unique_key')) %}
  {{ return(adapter.get_incremental_strategy_macro(context, strategy)(arg_dict)) }}
{% endmacro %}

{% macro default__get_merge_update_columns(merge_update_columns, merge_exclude_columns, dest_columns) %}
  {% if merge_update_columns and merge_exclude_columns %}
    {% do exceptions.raise_compiler_error('Set merge_update_columns or merge_exclude_columns, not both') %}
  {% endif %}
  {% do return(merge_update_columns) if merge_update_columns %}
  {% set excluded = (merge_exclude_columns or []) | map('lower') | list %}
  {% set updated = [] %}
  {% for column in dest_columns if column.name | lower not in excluded %}
    {% do updated.append(column.quoted) %}
  {% endfor %}
  {{ return(updated) }}
{% endmacro %}

{% macro default__get_merge_unique_key_match(source_unique_key, target_unique_key) %}
  {{ return(equals(source_unique_key, target_unique_key)) }}
{% endmacro %}
