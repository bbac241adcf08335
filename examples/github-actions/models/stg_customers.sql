select id, segment from {{ source('raw', 'customers') }}
