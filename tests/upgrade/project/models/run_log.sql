{# Each run appends a row, so a repeated run is visible. #}
{{ config(materialized='incremental', incremental_strategy='append',
          post_hook={'sql': '{{ stall() }}', 'transaction': false}) }}
select 1 as id
