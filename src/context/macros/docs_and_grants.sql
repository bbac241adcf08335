{# What follows a build. The built-in materializations call these too. #}

{% macro default__persist_docs(relation, model, for_relation=true, for_columns=true) -%}
  {%- if for_relation and config.persist_relation_docs() and model.description -%}
    {%- do run_query(alter_relation_comment(relation, model.description)) -%}
  {%- endif -%}
  {%- if for_columns and config.persist_column_docs() and model.columns -%}
    {%- set stored = dbt.get_list_of_column_names(adapter.get_columns_in_relation(relation)) -%}
    {%- set sql = alter_column_comment(relation, validate_doc_columns(relation, model.columns, stored)) -%}
    {%- do run_query(sql) if sql and sql | trim -%}
  {%- endif -%}
{%- endmacro %}

{# The stored name that a documented column stands for, or none. #}
{% macro _stored_name(column, stored_names) %}
  {% do return(column.name) if column.name in stored_names %}
  {% for name in stored_names if name | lower == column.name | lower and not column.get('quote') %}
    {{ return(name) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}

{% macro validate_doc_columns(relation, column_dict, existing_column_names) %}
  {% set present = {} %}
  {% for key, column in column_dict.items() if dbt._stored_name(column, existing_column_names) %}
    {% do present.update({key: column}) %}
  {% endfor %}
  {% set absent = column_dict | reject('in', present) | join(', ') %}
  {% do exceptions.warn('In ' ~ relation ~ ': The following columns are specified in the schema but are not present in the database: ' ~ absent) if absent %}
  {{ return(present) }}
{% endmacro %}

{% macro default__alter_relation_comment(relation, relation_comment) -%}
  {{ _native.comment_sql(relation, relation_comment) }};
{% endmacro %}

{% macro default__alter_column_comment(relation, column_dict) -%}
  {%- set stored = dbt.get_list_of_column_names(adapter.get_columns_in_relation(relation)) -%}
  {%- for column in column_dict.values() -%}
    {%- set name = dbt._stored_name(column, stored) -%}
    {%- if name -%}
      {{ _native.comment_sql(relation, column.description, name) }};
    {% endif -%}
  {%- endfor -%}
{%- endmacro %}

{% macro default__copy_grants() %}{{ return(true) }}{% endmacro %}

{% macro default__support_multiple_grantees_per_dcl_statement() %}{{ return(true) }}{% endmacro %}

{% macro should_revoke(existing_relation, full_refresh_mode=true) %}
  {% do return(false) if not existing_relation %}
  {{ return(copy_grants() if full_refresh_mode else true) }}
{% endmacro %}

{% macro default__get_show_grant_sql(relation) %}show grants on {{ relation.render() }}{% endmacro %}

{% macro default__get_grant_sql(relation, privilege, grantees) -%}
  grant {{ privilege }} on {{ relation.render() }} to {{ grantees | join(', ') }}
{%- endmacro %}

{% macro default__get_revoke_sql(relation, privilege, grantees) -%}
  revoke {{ privilege }} on {{ relation.render() }} from {{ grantees | join(', ') }}
{%- endmacro %}

{% macro default__get_dcl_statement_list(relation, grant_config, get_dcl_macro) %}
  {% set statements = [] %}
  {% for privilege, grantees in grant_config.items() if grantees %}
    {% for group in grantees | batch(grantees | length if support_multiple_grantees_per_dcl_statement() else 1) %}
      {% do statements.append(get_dcl_macro(relation, privilege, group)) %}
    {% endfor %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}

{% macro default__call_dcl_statements(dcl_statement_list) -%}
  {%- call statement('grants') %}{{ dcl_statement_list | join(';\n') }}{% endcall -%}
{%- endmacro %}

{% macro default__apply_grants(relation, grant_config, should_revoke=true) -%}
  {%- if grant_config -%}
    {%- set held = adapter.standardize_grants_dict(run_query(get_show_grant_sql(relation))) if should_revoke else {} -%}
    {%- do dbt._change_grants(relation, held, grant_config) -%}
  {%- endif -%}
{%- endmacro %}

{% macro _change_grants(relation, held, wanted) -%}
  {%- set statements =
    get_dcl_statement_list(relation, diff_of_two_dicts(held, wanted), get_revoke_sql)
    + get_dcl_statement_list(relation, diff_of_two_dicts(wanted, held), get_grant_sql) -%}
  {%- do call_dcl_statements(statements) if statements -%}
{%- endmacro %}
