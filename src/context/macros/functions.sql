{# Functions of one SQL expression. #}

{% materialization function, default %}
  {% set kind = config.get('type') or 'scalar' %}
  {% set maker = kind ~ '_function_' ~ model.language %}
  {% if maker != 'scalar_function_sql' %}
    {% set problems = ["Only scalar SQL functions are supported. No macro named '" ~ maker ~ "' found within namespace: 'dbt'"] %}
    {% for setting, article in [('runtime_version', 'A'), ('entry_point', 'An')] if model.language == 'python' and not config.get(setting) %}
      {% do problems.append(article ~ ' `' ~ setting ~ '` is required for python functions') %}
    {% endfor %}
    {% do exceptions.raise_compiler_error(problems | join('\n')) %}
  {% endif %}
  {% set relation = this.incorporate(type='function') %}
  {% call dbt._with_hooks(relation) %}
    {% call statement('main') %}{{ scalar_function_sql(relation) }}{% endcall %}
  {% endcall %}
  {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{% macro default__formatted_scalar_function_args_sql() -%}
  {%- for argument in model.arguments -%}
    {{ ', ' if not loop.first }}{{ argument.name }} {{ argument.data_type }}
    {{- ' DEFAULT ' ~ argument.default_value if argument.get('default_value') is not none -}}
  {%- endfor -%}
{%- endmacro %}

{% macro default__scalar_function_volatility_sql() -%}
  {{ {'deterministic': 'IMMUTABLE', 'stable': 'STABLE', 'non-deterministic': 'VOLATILE'}.get(config.get('volatility'), '') }}
{%- endmacro %}

{% macro default__scalar_function_sql(target_relation) -%}
CREATE OR REPLACE FUNCTION {{ target_relation.render() }}({{ formatted_scalar_function_args_sql() }})
RETURNS {{ model.returns.data_type }} LANGUAGE SQL {{ scalar_function_volatility_sql() }}
AS {{ _native.literal(compiled_code) }}
{%- endmacro %}
