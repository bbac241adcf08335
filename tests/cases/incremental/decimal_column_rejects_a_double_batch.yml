about: A double that a stored decimal column cannot hold is rejected with the cast to write, and one that it can hold is stored.
dbt: Rounds the value.
files:
  models/payments.sql: |
    {{ config(materialized='incremental') }}
    select cast({{ var('amount') }} as {{ 'double precision' if is_incremental() else 'decimal(18,2)' }}) as amount
steps:
  - run: "run --vars '{amount: 0.1}'"
  - run: "run --vars '{amount: 0.125}'"
    exit: 1
    error_codes: [lossy_cast]
    contains: [write cast(amount as]
  - run: "run --vars '{amount: 0.25}'"
  - query: select amount from payments order by 1
    rows: [['0.10'], ['0.25']]
