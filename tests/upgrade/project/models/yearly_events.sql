{{ config(materialized='incremental', incremental_strategy='microbatch',
          event_time='occurred_on', batch_size='year', begin='2020-01-01') }}
select occurred_on, cast(quantity as integer) as quantity from {{ ref('stg_events') }}
