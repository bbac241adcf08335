about: A PIVOT without an IN list gives the right count in a table model, rows in run_query, and a failing data test.
dbt: same
files:
  models/wide.sql: |
    {{ config(materialized='table') }}
    {% if execute %}{{ log("pivoted " ~ run_query("pivot raw on channel using sum(amount)") | length, info=true) }}{% endif %}
    pivot raw on channel using sum(amount)
  tests/no_sales.sql: pivot raw on channel using sum(amount)
steps:
  - sql: create table raw as select range as id, 'web' as channel, 1 as amount from range(3)
  - run: build
    exit: 1
    contains: [pivoted 3, 3 rows, FAIL 3 no_sales]
