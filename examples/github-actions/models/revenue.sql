{{ config(materialized='table', schema='marts') }}

select customers.segment, sum(orders.amount) as amount
from {{ ref('orders') }} as orders
inner join {{ ref('stg_customers') }} as customers on orders.customer_id = customers.id
group by customers.segment
