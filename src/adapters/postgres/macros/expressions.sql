{# The types of these results are those that dbt-postgres gives, so that tables come out the same. #}

{% macro postgres__current_timestamp() %}now(){% endmacro %}

{% macro postgres__current_timestamp_in_utc_backcompat() %} (current_timestamp at time zone 'utc')::{{ type_timestamp() }} {% endmacro %}

{% macro postgres__snapshot_get_time() %}timezone('UTC', ({{ current_timestamp() }})::timestamptz){% endmacro %}

{% macro postgres__any_value(expression) %}min({{ expression }}){% endmacro %}

{% macro postgres__listagg(measure, delimiter_text, order_by_clause, limit_num) -%}
  {%- set order = ' ' ~ (order_by_clause or '') ~ '\n' -%}
  {%- if limit_num -%}
    array_to_string((array_agg({{ measure }}{{ order }}))[:{{ limit_num }}], {{ delimiter_text }})
  {%- else %} string_agg({{ measure }}, {{ delimiter_text }}{{ order }})
  {%- endif -%}
{%- endmacro %}

{# Not in brackets, as dbt's is not: a cast that follows it binds to the interval there too. #}
{% macro postgres__dateadd(datepart, interval, from_date_or_timestamp) %}
  {%- set step = '3 month' if datepart | lower == 'quarter' else '1 ' ~ datepart %} {{ from_date_or_timestamp }} + (({{ interval }}) * interval '{{ step }}') {% endmacro %}

{# Counts the boundaries crossed, as the distance between the starts of the two periods. #}
{% macro postgres__datediff(first_date, second_date, datepart) -%}
  {%- set seconds_in = {'hour': '3600', 'minute': '60', 'second': '1', 'millisecond': '0.001', 'microsecond': '0.000001'} -%}
  {%- set periods_in_year = {'year': 1, 'quarter': 4, 'month': 12} -%}
  {%- set start, end = '(' ~ first_date ~ ')', '(' ~ second_date ~ ')' -%}
  {%- if datepart == 'day' %} ({{ end }}::date - {{ start }}::date)
  {%- elif datepart == 'week' %} {{ dbt._weeks_between(start, end) }}
  {%- elif datepart in periods_in_year %} (
    {%- for moment in [end, start] %}{{ ' - ' if loop.last -}}
      (date_part('year', {{ moment }}::date) * {{ periods_in_year[datepart] }}
      {%- if datepart != 'year' %} + date_part('{{ datepart }}', {{ moment }}::date){% endif %})
    {%- endfor %})
  {%- elif datepart in seconds_in %} round(extract(epoch from date_trunc('{{ datepart }}', {{ end }}::timestamp)
    - date_trunc('{{ datepart }}', {{ start }}::timestamp)) / {{ seconds_in[datepart] }})::double precision
  {%- else -%}
    {%- do exceptions.raise_compiler_error("datediff cannot count in '" ~ datepart ~ "' on PostgreSQL") -%}
  {%- endif %} {% endmacro %}

{# The Sundays crossed. Going back to the same day of the week, dbt counts one more, and so does this. #}
{% macro _weeks_between(start, end) -%}
  ((date_trunc('week', {{ end }}::date + 1)::date - date_trunc('week', {{ start }}::date + 1)::date) / 7
    - ({{ start }}::timestamp > {{ end }}::timestamp and ({{ start }}::date - {{ end }}::date) % 7 = 0)::int)
{%- endmacro %}
