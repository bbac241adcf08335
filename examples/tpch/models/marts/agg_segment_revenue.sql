-- A customer who moves to another segment leaves their earlier orders in the old one.
select
    cast(date_trunc('year', items.order_date) as date) as order_year,
    customers.market_segment,
    count(*) as line_count,
    sum(items.net_amount) as net_revenue
from {{ ref('fct_order_items') }} as items
{{ drumlin.join_as_of(
    ref('snap_customers'), 'customers',
    on='customers.customer_key = items.customer_key', at='items.order_date'
) }}
group by order_year, customers.market_segment
