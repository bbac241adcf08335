{{ config(materialized='incremental', schema='marts') }}

select id, customer_id, amount from {{ source('raw', 'orders') }}

{% if is_incremental() %}
where id > (select coalesce(max(id), 0) from {{ this }})
{% endif %}
