{# SQL that is spelt differently from one warehouse to the next. Where dbt's form has white space
   around it these have too, since a caller may have trimmed its own. #}

{% macro default__type_string() %}{{ return(api.Column.translate_type('string')) }}{% endmacro %}

{% macro default__type_timestamp() %}{{ return(api.Column.translate_type('timestamp')) }}{% endmacro %}

{% macro default__type_float() %}{{ return(api.Column.translate_type('float')) }}{% endmacro %}

{% macro default__type_numeric() %}{{ return('numeric(28,6)') }}{% endmacro %}

{% macro default__type_bigint() %}{{ return(api.Column.translate_type('bigint')) }}{% endmacro %}

{% macro default__type_int() %}{{ return(api.Column.translate_type('integer')) }}{% endmacro %}

{% macro default__type_boolean() %}{{ return(api.Column.translate_type('boolean')) }}{% endmacro %}

{% macro default__cast(field, type) %} cast({{ field }} as {{ type }}) {% endmacro %}

{% macro default__safe_cast(field, type) %} cast({{ field }} as {{ type }}) {% endmacro %}

{% macro default__cast_bool_to_text(field) %} cast({{ field }} as {{ api.Column.translate_type('string') }}) {% endmacro %}

{% macro default__string_literal(value) %}'{{ value }}'{% endmacro %}

{% macro default__escape_single_quotes(expression) %}{{ expression | replace("'", "''") }}{% endmacro %}

{% macro default__concat(fields) %}{{ fields | join(' || ') }}{% endmacro %}

{% macro default__hash(field) %}md5(cast({{ field }} as {{ api.Column.translate_type('string') }})){% endmacro %}

{# An argument may end in a line comment, so a bracket that follows one starts a line. #}
{% macro default__length(expression) %} length({{ expression }}
){% endmacro %}

{% macro default__position(substring_text, string_text) %} position({{ substring_text }} in {{ string_text }}
){% endmacro %}

{% macro default__replace(field, old_chars, new_chars) %} replace({{ field }}, {{ old_chars }}, {{ new_chars }}
) {% endmacro %}

{% macro default__right(string_text, length_expression) %} right({{ string_text }}, {{ length_expression }}
){% endmacro %}

{% macro default__split_part(string_text, delimiter_text, part_number) %} split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }}
) {% endmacro %}

{% macro _split_part_negative(string_text, delimiter_text, part_number) %}
  {%- set delimiters -%}
    length({{ string_text }}) - length(replace({{ string_text }}, {{ delimiter_text }}, ''))
  {%- endset -%}
  {{ default__split_part(string_text, delimiter_text, delimiters ~ ' + 2 + ' ~ part_number) }}
{% endmacro %}

{% macro default__equals(expr1, expr2) -%}
  {%- if adapter.behavior.enable_truthy_nulls_equals_macro -%}
    (({{ expr1 }}) is not distinct from ({{ expr2 }}))
  {%- else -%}
    ({{ expr1 }} = {{ expr2 }})
  {%- endif -%}
{%- endmacro %}

{% macro default__get_true_sql() %}{{ return('TRUE') }}{% endmacro %}

{% macro default__except() %}
except
{% endmacro %}

{% macro default__intersect() %}
intersect
{% endmacro %}

{% macro default__any_value(expression) %}any_value({{ expression }}){% endmacro %}

{% macro default__bool_or(expression) %}bool_or({{ expression }}){% endmacro %}

{% macro default__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {%- set order = ' within group (' ~ order_by_clause ~ ')' if order_by_clause else '' -%}
  {%- if limit_num -%}
    array_to_string(array_slice(array_agg({{ measure }}){{ order }}, 0, {{ limit_num }}), {{ delimiter_text }})
  {%- else %} listagg({{ measure }}, {{ delimiter_text }}){{ order }}
  {%- endif -%}
{%- endmacro %}

{% macro default__array_construct(inputs=[], data_type=api.Column.translate_type('integer')) %} array[{{ inputs | join(', ') }}]
  {{- '::' ~ data_type ~ '[]' if inputs | length == 0 }} {% endmacro %}

{% macro default__array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}

{% macro default__array_concat(array_1, array_2) %}array_cat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro default__get_powers_of_two(upper_bound) %}
  {% do exceptions.raise_compiler_error('upper bound must be positive') if upper_bound <= 0 %}
  {% for power in range(1, 100) if 2 ** power >= upper_bound %}{{ return(power) }}{% endfor %}
{% endmacro %}

{# The numbers from 1, each as the sum of its binary digits. #}
{% macro default__generate_series(upper_bound) %}
  {%- set places = range(dbt.get_powers_of_two(upper_bound)) %}
select generated_number
from (
    select 1{% for place in places %} + digit_{{ place }}.worth{% endfor %} as generated_number
    from {% for place in places %}{{ 'cross join ' if not loop.first -}}
      (select 0 as worth union all select {{ 2 ** place }}) as digit_{{ place }}
    {% endfor %}
) as numbers
where generated_number <= {{ upper_bound }}
order by generated_number
{% endmacro %}
