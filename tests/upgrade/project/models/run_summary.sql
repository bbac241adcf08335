{{ config(materialized='table') }} select count(*) as run_count from {{ ref('run_log') }}
