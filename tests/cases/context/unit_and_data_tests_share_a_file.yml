about: A unit test and a data test from one properties file each get their own compiled file.
dbt: same
files:
  models/tides.sql: select 1 as id
  models/properties.yml: |
    models: [{name: tides, columns: [{name: id, data_tests: [unique]}]}]
    unit_tests: [{name: one_tide, model: tides, given: [], expect: {rows: [{id: 1}]}}]
steps:
  - run: build
  - file: target/compiled/shop/models/properties.yml/unique_tides_id.sql
    contains: [unique_field]
  - file: target/run/shop/models/properties.yml/models/one_tide.sql
    contains: [select 1 as id]
