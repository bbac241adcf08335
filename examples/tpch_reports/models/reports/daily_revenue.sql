{{ config(materialized='table') }}

select
    order_date,
    ship_mode,
    count(distinct customer_key) as customer_count,
    sum(net_amount) as net_revenue,
    {% if target.type == 'postgres' -%}
    percentile_cont(0.5) within group (order by quantity) as median_quantity
    {%- else -%}
    median(quantity) as median_quantity
    {%- endif %}
from {{ ref('order_lines') }}
group by order_date, ship_mode
