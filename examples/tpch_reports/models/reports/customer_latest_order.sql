{{ config(materialized='table') }}

{% set position = 'row_number() over (partition by customer_key order by order_date desc, order_key desc)' %}

select customer_key, order_key, order_date, net_amount
{% if target.type == 'postgres' -%}
from (select *, {{ position }} as order_position from {{ ref('order_summary') }}) as numbered
where order_position = 1
{%- else -%}
from {{ ref('order_summary') }}
qualify {{ position }} = 1
{%- endif %}
