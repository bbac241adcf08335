{% macro postgres___first_of_each(rows, condition, group, order) -%}
  select distinct on ({{ group }}) * from {{ rows }} where {{ condition }}
     order by {{ group }}, {{ order }}
{%- endmacro %}
