select id, amount, _loaded_at as loaded_at from {{ source('raw', 'orders') }}
