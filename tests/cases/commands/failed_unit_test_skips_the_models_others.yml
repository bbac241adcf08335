about: In a build, the first failure among a model's unit tests skips the others and the model. The test command runs them all.
dbt: same
files:
  models/one.sql: select 1 as n
  models/tests.yml: |
    unit_tests:
      - {name: is_two, model: one, given: [], expect: {rows: [{n: 2}]}}
      - {name: is_three, model: one, given: [], expect: {rows: [{n: 3}]}}
      - {name: is_four, model: one, given: [], expect: {rows: [{n: 4}]}}
steps:
  - run: build
    exit: 1
    contains: [ERROR=1 SKIP=3]
  - run: run
  - run: test
    exit: 1
    contains: [ERROR=3 SKIP=0]
