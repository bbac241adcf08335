{% macro snowflake__current_timestamp() %}convert_timezone('UTC', current_timestamp()){% endmacro %}

{% macro snowflake__current_timestamp_backcompat() %} current_timestamp::{{ type_timestamp() }} {% endmacro %}

{% macro snowflake__current_timestamp_in_utc_backcompat() %}
  convert_timezone('UTC', {{ dbt.snowflake__current_timestamp_backcompat() }})::{{ type_timestamp() }}
{% endmacro %}

{% macro snowflake__snapshot_get_time() %}to_timestamp_ntz({{ current_timestamp() }}){% endmacro %}

{% macro snowflake__snapshot_string_as_time(timestamp) %}to_timestamp_ntz({{ _native.literal(timestamp) }}){% endmacro %}

{% macro snowflake__escape_single_quotes(expression) %}{{ expression | replace("'", "\\'") }}{% endmacro %}

{% macro snowflake__bool_or(expression) %}boolor_agg({{ expression }}){% endmacro %}

{% macro snowflake__array_construct(inputs, data_type) %}array_construct({{ inputs | join(', ') }}){% endmacro %}

{# Snowflake's own gives the whole text for a length of 0. #}
{% macro snowflake__right(string_text, length_expression) %} iff({{ length_expression }}
= 0, '', {{ dbt.default__right(string_text, length_expression) }}){% endmacro %}

{# No cast leads to a spatial type. #}
{% macro snowflake__cast(field, type) -%}
  {%- if type | lower in ['geography', 'geometry'] %} to_{{ type | lower }}({{ field }})
  {%- else %} cast({{ field }} as {{ type }})
  {%- endif %} {% endmacro %}

{# TRY_CAST takes only text, and gives no variant. #}
{% macro snowflake__safe_cast(field, type) -%}
  {%- if type | lower in ['geography', 'geometry'] %} try_to_{{ type | lower }}({{ field }})
  {%- elif type | lower in ['variant', 'object', 'array'] %}{{ dbt.cast(field, type) }}
  {%- else %} try_cast({{ _native.literal(field) if field is number else field }} as {{ type }})
  {%- endif %} {% endmacro %}

{% macro snowflake__scalar_function_volatility_sql() -%}
  {{ {'deterministic': 'immutable', 'non-deterministic': 'volatile'}.get(config.get('volatility'), '') }}
{%- endmacro %}
