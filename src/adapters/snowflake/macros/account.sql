{# Grants, comments, query tags and metadata, which only a Snowflake account has. #}

{# The rows of a SHOW, as dicts with lower-case keys. QUOTED_IDENTIFIERS_IGNORE_CASE makes the
   column names upper case. #}
{% macro _run_show(sql) %}
  {% set rows = [] %}
  {% for row in run_query(sql) %}
    {% do rows.append(dict(zip(row.keys() | map('lower'), row.values()))) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}

{# Ownership, and what shares and database roles hold, are not for `grants` to revoke. #}
{% macro snowflake__apply_grants(relation, grant_config, should_revoke=true) -%}
  {%- set held = {} -%}
  {%- for row in (dbt._run_show(get_show_grant_sql(relation)) if grant_config and should_revoke else [])
      if row['privilege'] != 'OWNERSHIP' and row['granted_to'] not in ['SHARE', 'DATABASE_ROLE'] -%}
    {%- do held.setdefault(row['privilege'], []).append(row['grantee_name']) -%}
  {%- endfor -%}
  {%- do dbt._change_grants(relation, held, grant_config) if grant_config -%}
{%- endmacro %}

{# A view's columns are described when it is created. #}
{% macro snowflake__persist_docs(relation, model, for_relation=true, for_columns=true) -%}
  {%- do dbt.default__persist_docs(relation, model, for_relation, for_columns and not relation.is_view) -%}
{%- endmacro %}

{# One statement for all columns; one that is no longer documented loses its comment. #}
{% macro snowflake__alter_column_comment(relation, column_dict) -%}
  {%- set stored = get_list_of_column_names(adapter.get_columns_in_relation(relation)) -%}
  {%- set comments = {} -%}
  {%- for column in column_dict.values() -%}
    {%- do comments.update({dbt._stored_name(column, stored): column.description}) -%}
  {%- endfor -%}
  alter {{ 'dynamic table' if relation.is_dynamic_table else 'view' if relation.is_view else 'table' }} {{ relation.render() }} alter
  {%- for name in stored %}{{ ',' if not loop.first }}
    column {{ adapter.quote(name | replace('"', '""')) }} comment {{ _native.literal(comments.get(name) or '') }}
  {%- endfor -%}
{%- endmacro %}

{# A node's `query_tag` travels with each statement. These are for a project that replaces or calls
   them, and set the session's. #}

{% macro get_current_query_tag() %}
  {% do return(none) if not execute %}
  {{ return(dbt._run_show("show parameters like 'query_tag' in session")[0]['value']) }}
{% endmacro %}

{% macro default__set_query_tag() %}{{ return(dbt.snowflake__set_query_tag()) }}{% endmacro %}

{% macro snowflake__set_query_tag() %}
  {% do return(none) if not config.get('query_tag') %}
  {% set before = get_current_query_tag() %}
  {% do run_query('alter session set query_tag = ' ~ _native.literal(config.get('query_tag'))) %}
  {{ return(before) }}
{% endmacro %}

{% macro default__unset_query_tag(original_query_tag) %}{{ dbt.snowflake__unset_query_tag(original_query_tag) }}{% endmacro %}

{% macro snowflake__unset_query_tag(original_query_tag) -%}
  {%- if config.get('query_tag') -%}
    {%- do run_query('alter session ' ~
      ('set query_tag = ' ~ _native.literal(original_query_tag) if original_query_tag else 'unset query_tag')) -%}
  {%- endif -%}
{%- endmacro %}

{# When the table last changed, for a source that names no column. #}
{% macro _collect_freshness_from_catalog(source) %}
  {% set stored = load_relation(source) or exceptions.raise_compiler_error(source ~ ' does not exist') %}
  {% call statement('collect_freshness', fetch_result=true, auto_begin=false) -%}
    select last_altered as max_loaded_at, current_timestamp() as snapshotted_at
    from {{ adapter.quote(stored.database) }}.information_schema.tables
    where table_schema = {{ _native.literal(stored.schema) }} and table_name = {{ _native.literal(stored.identifier) }}
  {%- endcall %}
  {{ return(load_result('collect_freshness')) }}
{% endmacro %}
