{# The types of these results are those that dbt-duckdb gives, so that tables come out the same. #}

{% macro duckdb__type_float() %}
  {{ return('DOUBLE' if adapter.behavior.duckdb_float_as_double else 'float') }}
{% endmacro %}

{% macro duckdb__safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}

{# DuckDB's own any_value skips nulls, and this does not. #}
{% macro duckdb__any_value(expression) %}arbitrary({{ expression }}){% endmacro %}

{# Null past the last part, where DuckDB's own split_part gives empty text. #}
{% macro duckdb__split_part(string_text, delimiter_text, part_number) %} string_split({{ string_text }}, {{ delimiter_text }})[{{ part_number }}] {% endmacro %}

{% macro duckdb__listagg(measure, delimiter_text, order_by_clause, limit_num) -%}
  {%- set order = ' ' ~ (order_by_clause or '') ~ '\n' -%}
  {%- if limit_num -%}
    list_aggr(list_slice(array_agg({{ measure }}{{ order }}), 1, {{ limit_num }}), 'string_agg', {{ delimiter_text }})
  {%- else %} string_agg({{ measure }}, {{ delimiter_text }}{{ order }})
  {%- endif -%}
{%- endmacro %}

{% macro duckdb__generate_series(upper_bound) %}
select generated_number from generate_series(1, {{ upper_bound }}) as numbers(generated_number)
{% endmacro %}

{% macro duckdb__current_timestamp() %}now(){% endmacro %}

{% macro duckdb__current_timestamp_in_utc_backcompat() -%}
  timezone('UTC', {{ current_timestamp() }})::{{ type_timestamp() }}
{%- endmacro %}

{% macro duckdb__snapshot_get_time() %}timezone('UTC', ({{ current_timestamp() }})::timestamptz){% endmacro %}

{% macro duckdb__date(year, month, day) %}make_date({{ year }}, {{ month }}, {{ day }}){% endmacro %}

{% macro duckdb__dateadd(datepart, interval, from_date_or_timestamp) -%}
  {%- set unit = datepart | lower -%}
  {%- set step = {'quarter': '3 month', 'week': '7 day'}.get(unit, '1 ' ~ unit) -%}
  ({{ from_date_or_timestamp }} + cast({{ interval }} as bigint) * interval {{ step }})
{%- endmacro %}

{% macro duckdb__datediff(first_date, second_date, datepart) %}
  {%- if datepart == 'week' %} {{ dbt._weeks_between('(' ~ first_date ~ ')::timestamp', '(' ~ second_date ~ ')::timestamp') }}
  {%- else %} date_diff('{{ datepart }}', {{ first_date }}::timestamp, {{ second_date }}::timestamp)
  {%- endif %} {% endmacro %}

{# The Sundays crossed; DuckDB's own weeks start on Monday. Going back to the same day of the week,
   dbt-duckdb counts one more, and so does this. #}
{% macro _weeks_between(start, end) -%}
  (date_diff('day', date_trunc('week', {{ start }} + interval 1 day), date_trunc('week', {{ end }} + interval 1 day)) // 7
    - ({{ start }} > {{ end }} and dayofweek({{ start }}) = dayofweek({{ end }}))::int)
{%- endmacro %}
