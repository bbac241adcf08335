about: A variable that renders itself is an error that is reported.
dbt: Fails with Python's recursion error.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    vars: {again: "{{ var('again') }}"}
  models/loop.sql: select {{ var('again') }} as n
steps:
  - run: run
    exit: 2
    contains: [refers to itself]
