about: A scalar SQL function is created before the models that call it.
dbt: Sends DuckDB a CREATE FUNCTION that it cannot parse.
files:
  functions/scaled.sql: amount * factor -- ends with a comment
  functions/properties.yml: |
    functions:
      - name: scaled
        arguments: [{name: amount, data_type: integer}, {name: factor, data_type: integer, default_value: 100}]
        returns: {data_type: bigint}
  models/fees.sql: "{{ config(materialized='table') }} select {{ function('scaled') }}(3) as cents"
steps:
  - run: build
  - query: select cents, typeof(cents) from fees
    rows: [[300, BIGINT]]
