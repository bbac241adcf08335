about: An unknown macro is named with the one that was probably meant.
dbt: Reports only that it is undefined.
files:
  macros/cents.sql: "{% macro to_cents(amount) %}{{ amount }} * 100{% endmacro %}"
  models/bare.sql: select {{ to_cent(1) }} as n
  models/in_package.sql: select {{ dbt.datedif(1, 2, 'day') }} as n
steps:
  - run: run
    exit: 1
    contains: ["did you mean 'to_cents'", "did you mean 'datediff'", "models/bare.sql:1"]
