about: A database error names the line of the compiled file, with ephemeral models inlined.
dbt: Gives the line within the statement that wraps the model.
files:
  models/inner.sql: "{{ config(materialized='ephemeral') }}select 1 as id"
  models/outer.sql: |
    select id,
      no_such_column
    from {{ ref('inner') }}
steps:
  - run: run
    exit: 1
    contains: ["target/compiled/shop/models/outer.sql:4:3"]
