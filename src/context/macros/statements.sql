{# Running SQL from a template.

   In every file of this folder, a `default__NAME` with no `NAME` beside it is given one that
   dispatches, with the same parameters. `_native` is the C++ in native.cpp. Helpers are called as
   `dbt._name`, so that a project's macro of the same name does not replace them. #}

{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') -%}
  {%- if execute -%}
    {%- if language != 'sql' -%}
      {%- do exceptions.raise_compiler_error('statement() runs only SQL, not ' ~ language) -%}
    {%- endif -%}
    {%- set body = caller() -%}
    {%- do write(body) if name == 'main' -%}
    {%- set response, rows = adapter.execute(body, auto_begin, fetch_result) -%}
    {%- do store_result(name, response, rows) if name is not none -%}
  {%- endif -%}
{%- endmacro %}

{% macro noop_statement(name=none, message=none, code=none, rows_affected=none, res=none) -%}
  {%- set body = caller() -%}
  {%- do write(body) if name == 'main' -%}
  {%- do store_raw_result(name, message, code, rows_affected, res) if name is not none -%}
{%- endmacro %}

{% macro run_query(sql) %}
  {% call statement('run_query_statement', fetch_result=true, auto_begin=false) %}{{ sql }}{% endcall %}
  {# While parsing there is no result, and this is undefined. #}
  {{ return(load_result('run_query_statement').table) }}
{% endmacro %}

{% macro default__validate_sql(sql) %}
  {% call statement('validate_sql') %}explain {{ sql }}{% endcall %}
  {{ return(load_result('validate_sql')) }}
{% endmacro %}

{% macro run_hooks(hooks, inside_transaction=true) -%}
  {%- for hook in hooks if hook.transaction == inside_transaction -%}
    {%- do adapter.commit() if loop.first and not inside_transaction -%}
    {%- set body = render(hook.sql) | trim -%}
    {%- if body -%}
      {%- call statement(auto_begin=inside_transaction) %}{{ body }}{% endcall -%}
    {%- endif -%}
  {%- endfor -%}
{%- endmacro %}

{% macro make_hook_config(sql, inside_transaction) -%}
  {{ tojson({'sql': sql, 'transaction': inside_transaction}) }}
{%- endmacro %}

{% macro before_begin(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}

{% macro in_transaction(sql) %}{{ make_hook_config(sql, true) }}{% endmacro %}

{% macro after_commit(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}

{% macro set_sql_header(config) %}{{ config.set('sql_header', caller()) }}{% endmacro %}

{% macro is_incremental() %}{{ return(_native.is_incremental()) }}{% endmacro %}

{% macro should_full_refresh() %}{{ return(_native.should_full_refresh()) }}{% endmacro %}

{% macro is_core_v2() %}{{ return(false) }}{% endmacro %}

{% macro get_show_sql(compiled_code, sql_header, limit) -%}
{{ sql_header or '' }}
{{ get_limit_subquery_sql(compiled_code, limit) }}
{%- endmacro %}

{% macro get_limit_subquery_sql(sql, limit) %}{{ return(dbt.get_limit_sql(sql, limit)) }}{% endmacro %}

{% macro default__get_limit_sql(sql, limit) -%}
{{ sql }}
{% if limit is not none %}limit {{ limit }}{% endif %}
{%- endmacro %}

{% macro default__collect_freshness(source, loaded_at_field, filter) %}
  {% call statement('collect_freshness', fetch_result=true, auto_begin=false) -%}
    select max({{ loaded_at_field }}) as max_loaded_at, {{ current_timestamp() }} as snapshotted_at
    from {{ source }}
    {% if filter %}where {{ filter }}{% endif %}
  {%- endcall %}
  {{ return(load_result('collect_freshness')) }}
{% endmacro %}

{% macro default__collect_freshness_custom_sql(source, loaded_at_query) %}
  {% call statement('collect_freshness_custom_sql', fetch_result=true, auto_begin=false) -%}
    select (
      {{ loaded_at_query }}
    ) as max_loaded_at, {{ current_timestamp() }} as snapshotted_at
  {%- endcall %}
  {{ return(load_result('collect_freshness_custom_sql')) }}
{% endmacro %}

{# The frame of a built-in materialization that is written in Jinja: the call block builds. #}
{% macro _with_hooks(relation) %}
  {% do run_hooks(pre_hooks, inside_transaction=false) %}
  {% do adapter.ensure_transaction() %}
  {% do run_hooks(pre_hooks) %}
  {% do caller() %}
  {% do run_hooks(post_hooks) %}
  {% do apply_grants(relation, config.get('grants'), true) if config.get('grants') %}
  {% do adapter.commit() %}
  {% do run_hooks(post_hooks, inside_transaction=false) %}
{% endmacro %}

{% macro default__get_binding_char() %}{{ return('?') }}{% endmacro %}

{% macro default__get_batch_size() %}{{ return(10000) }}{% endmacro %}
