{# The SQL of `drumlin.join_as_of`. A version holds from its start until the key's next start, so
   that the spans of a key cover all time once. They are joined beside the versions, whose columns
   thus stay as they are. #}

{% macro _join_as_of(join) -%}
  {%- set spans = join.spans -%}
  {%- set key = join.key | join(', ') -%}
  {%- set forwards -%}
    {{ join.is_current }} or {{ join.start }} is null or {{ join.start }} <= {{ join.end }}
  {%- endset -%}
  {%- set latest_first -%}
    case when {{ join.is_current }} then 0 else 1 end, {{ join.end }} desc, {{ join.id }}
  {%- endset -%}
left join (
    ({{ _first_of_each(join.rows, forwards, key ~ ', ' ~ join.start, latest_first) }}) as {{ join.alias }}
    left join (
        select
            {% for part in join.key %}{{ spans }}_{{ loop.index }}, {% endfor %}{{ spans }}_start,
            row_number() over ({{ _in_order_of_start(join) }}) as {{ spans }}_place,
            lead({{ spans }}_start) over ({{ _in_order_of_start(join) }}) as {{ spans }}_next
        from (
            select distinct {% for part in join.key %}{{ part }} as {{ spans }}_{{ loop.index }}, {% endfor %}{{ join.start }} as {{ spans }}_start
            from {{ join.rows }}
            where {{ forwards }}
        ) as starts
    ) as {{ spans }} on {{ join.same_version }}
) on ({{ join.on }}
    ) and ({{ join.at }}) is not null
    and ({{ spans }}.{{ spans }}_place = 1 or ({{ join.at }}) >= {{ spans }}.{{ spans }}_start)
    and ({{ spans }}.{{ spans }}_next is null or ({{ join.at }}) < {{ spans }}.{{ spans }}_next)
{% endmacro %}

{% macro _in_order_of_start(join) -%}
  partition by {% for part in join.key %}{{ ', ' if not loop.first }}{{ join.spans }}_{{ loop.index }}{% endfor %} order by {{ join.spans }}_start nulls first
{%- endmacro %}

{% macro default___first_of_each(rows, condition, group, order) -%}
  select * from {{ rows }} where {{ condition }}
     qualify row_number() over (partition by {{ group }} order by {{ order }}) = 1
{%- endmacro %}
