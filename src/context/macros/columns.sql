{# Reading, comparing and changing columns. #}

{% macro default__get_columns_in_relation(relation) %}{{ return(_native.columns(relation)) }}{% endmacro %}

{% macro sql_convert_columns_in_relation(table) %}
  {% set columns = [] %}
  {% for row in table %}{% do columns.append(api.Column(*row)) %}{% endfor %}
  {{ return(columns) }}
{% endmacro %}

{% macro get_list_of_column_names(columns) %}{{ return(columns | map(attribute='name') | list) }}{% endmacro %}

{% macro get_quoted_csv(column_names) -%}
  {%- for name in column_names %}{{ ', ' if not loop.first }}{{ adapter.quote(name) }}{% endfor -%}
{%- endmacro %}

{% macro default__get_empty_subquery_sql(select_sql, select_sql_header=none) -%}
{{ select_sql_header or '' }}
select * from (
{{ select_sql }}
) as __dbt_sbq where false limit 0
{% endmacro %}

{% macro default__get_empty_schema_sql(columns) %}
  {%- set untyped = columns.values() | rejectattr('data_type') | map(attribute='name') | list -%}
  {%- do exceptions.column_type_missing(untyped) if untyped -%}
select
  {%- for column in columns.values() %}{{ ',' if not loop.first }}
    {{ dbt.cast('null', column.data_type) }} as {{ dbt._declared_name(column) }}
  {%- endfor %}
{% endmacro %}

{% macro _declared_name(column) %}{{ adapter.quote(column.name) if column.get('quote') else column.name }}{% endmacro %}

{% macro get_column_schema_from_query(select_sql, select_sql_header=none) %}
  {% do run_query(select_sql_header) if select_sql_header %}
  {{ return(adapter.get_column_schema_from_query(get_empty_subquery_sql(select_sql))) }}
{% endmacro %}

{% macro default__get_columns_in_query(select_sql) %}
  {% do return([]) if not execute %}
  {{ return(run_query(get_empty_subquery_sql(select_sql)).column_names | list) }}
{% endmacro %}

{% macro default__alter_column_type(relation, column_name, new_column_type) -%}
  {%- call statement('alter_column_type') -%}
    {{ _native.retype_column_sql(relation, {'name': column_name, 'data_type': new_column_type}) }}
  {%- endcall -%}
{%- endmacro %}

{% macro default__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {%- for column in add_columns or [] %}{% do run_query(_native.add_column_sql(relation, column)) %}{% endfor -%}
  {%- for column in remove_columns or [] %}{% do run_query(_native.drop_column_sql(relation, column)) %}{% endfor -%}
{%- endmacro %}

{% macro default__create_columns(relation, columns) -%}
  {%- do alter_relation_add_remove_columns(relation, columns, none) -%}
{%- endmacro %}

{% macro diff_columns(source_columns, target_columns) %}
  {{ return(source_columns | rejectattr('name', 'in', dbt.get_list_of_column_names(target_columns)) | list) }}
{% endmacro %}

{% macro default__diff_column_data_types(source_columns, target_columns) %}
  {% set changed = [] %}
  {% for new in source_columns %}
    {% for old in target_columns if old.name == new.name and old.data_type != new.data_type %}
      {% do changed.append({'column_name': old.name, 'new_type': new.data_type}) if not new.can_expand_to(old) %}
    {% endfor %}
  {% endfor %}
  {{ return(changed) }}
{% endmacro %}

{% macro incremental_validate_on_schema_change(on_schema_change, default='ignore') %}
  {% set policy = on_schema_change or default %}
  {% if policy not in ['ignore', 'fail', 'append_new_columns', 'sync_all_columns'] %}
    {% do exceptions.raise_compiler_error(
      "on_schema_change is '" ~ policy ~ "', not ignore, fail, append_new_columns or sync_all_columns") %}
  {% endif %}
  {{ return(policy) }}
{% endmacro %}

{% macro default__check_for_schema_changes(source_relation, target_relation) %}
  {% set batch = adapter.get_columns_in_relation(source_relation) %}
  {% set stored = adapter.get_columns_in_relation(target_relation) %}
  {% set changes = {
    'source_not_in_target': diff_columns(batch, stored),
    'target_not_in_source': diff_columns(stored, batch),
    'new_target_types': diff_column_data_types(batch, stored),
  } %}
  {% set changed = changes.values() | select | list | length > 0 %}
  {{ return(dict(changes, schema_changed=changed, source_columns=batch, target_columns=stored)) }}
{% endmacro %}

{% macro default__sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) -%}
  {%- set in_full = on_schema_change == 'sync_all_columns' -%}
  {%- do alter_relation_add_remove_columns(
    target_relation,
    schema_changes_dict.source_not_in_target,
    schema_changes_dict.target_not_in_source if in_full else none) -%}
  {%- for change in schema_changes_dict.new_target_types if in_full -%}
    {%- do alter_column_type(target_relation, change.column_name, change.new_type) -%}
  {%- endfor -%}
{%- endmacro %}

{% macro default__process_schema_changes(on_schema_change, source_relation, target_relation) %}
  {% do return({}) if on_schema_change == 'ignore' %}
  {% set changes = check_for_schema_changes(source_relation, target_relation) %}
  {% if changes.schema_changed and on_schema_change == 'fail' %}
    {% do exceptions.raise_compiler_error(
      'The columns of {} have changed and on_schema_change is fail. New: {}. Gone: {}. Of another type: {}.'.format(
        target_relation,
        dbt.get_list_of_column_names(changes.source_not_in_target),
        dbt.get_list_of_column_names(changes.target_not_in_source),
        changes.new_target_types | map(attribute='column_name') | list)) %}
  {% elif changes.schema_changed %}
    {% do sync_column_schemas(on_schema_change, target_relation, changes) %}
  {% endif %}
  {{ return(changes.source_columns) }}
{% endmacro %}
