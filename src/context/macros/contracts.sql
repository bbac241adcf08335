{# Contracts, for a project's own materializations and its own create_table_as. #}

{% macro default__get_assert_columns_equivalent(sql) %}{{ assert_columns_equivalent(sql) }}{% endmacro %}

{% macro assert_columns_equivalent(sql) -%}
  {%- do run_query(config.get('sql_header')) if config.get('sql_header') -%}
  {{ _native.check_contract(sql) }}
{%- endmacro %}

{% macro default__get_table_columns_and_constraints() %}{{ table_columns_and_constraints() }}{% endmacro %}

{% macro table_columns_and_constraints() -%}
  {%- set entries = adapter.render_raw_columns_constraints(model.columns)
    + adapter.render_raw_model_constraints(model.constraints) -%}
  ({{ entries | join(',\n ') }})
{%- endmacro %}

{% macro default__get_column_names() -%}
  {%- for column in model.columns.values() %}{{ ', ' if not loop.first }}{{ dbt._declared_name(column) }}{% endfor -%}
{%- endmacro %}

{% macro get_column_names() %}({{ dbt.default__get_column_names() }}){% endmacro %}

{% macro default__get_select_subquery(sql) -%}
  select {{ dbt.default__get_column_names() }} from {{ _native.bracketed(sql) }} as model_subq
{%- endmacro %}

{% macro default__format_column(column) %}
  {{ return({'name': column.name, 'data_type': column.dtype, 'formatted': column.name | lower ~ ' ' ~ column.dtype}) }}
{% endmacro %}

{% macro format_columns(columns) %}
  {% set formatted = [] %}
  {% for column in columns %}{% do formatted.append(dbt.format_column(column)) %}{% endfor %}
  {{ return(formatted) }}
{% endmacro %}
