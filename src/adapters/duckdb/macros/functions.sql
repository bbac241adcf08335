{# DuckDB's functions are macros: they are expanded where they are called. #}

{% macro duckdb__formatted_scalar_function_args_sql() -%}
  {%- for argument in model.arguments -%}
    {{ ', ' if not loop.first }}{{ argument.name }}
    {{- ' := ' ~ argument.default_value if argument.get('default_value') is not none -}}
  {%- endfor -%}
{%- endmacro %}

{% macro duckdb__scalar_function_sql(target_relation) -%}
create or replace macro {{ target_relation.render() }}({{ formatted_scalar_function_args_sql() }}) as
cast({{ _native.bracketed(compiled_code) }} as {{ model.returns.data_type }})
{%- endmacro %}

{# A view with `parameters`, read as `{{ ref('name') }}(arguments)`. #}
{% materialization table_function, adapter='duckdb' %}
  {% set parameters = config.get('parameters') or [] %}
  {% call dbt._with_hooks(this) %}
    {% call statement('main') -%}
      create or replace macro {{ this }}({{ parameters if parameters is string else parameters | join(', ') }})
      as table {{ _native.bracketed(compiled_code) }}
    {%- endcall %}
  {% endcall %}
  {{ return({'relations': [this]}) }}
{% endmaterialization %}
