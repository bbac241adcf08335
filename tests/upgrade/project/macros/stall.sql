{# If STALL is set, prints a marker and runs a query that does not end. #}
{% macro stall() %}
  {% if execute and env_var('STALL', '') %}
    {{ log('stalling', info=true) }} select sum(hash(range)) from range(1000000000000000)
  {% else %} select 1 {% endif %}
{% endmacro %}
