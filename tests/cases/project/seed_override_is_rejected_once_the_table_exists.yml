about: An override of reset_csv_table is rejected only once the seed has a table to reset.
dbt: Calls the override.
files:
  macros/own.sql: "{% macro reset_csv_table(model, full_refresh, old_relation, agate_table) %}{% endmacro %}"
  seeds/codes.csv: "id\n1\n"
steps:
  - run: seed
  - {run: seed, exit: 1, contains: [reset_csv_table]}
