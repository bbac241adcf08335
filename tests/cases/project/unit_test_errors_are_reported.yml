about: A missing input and an unknown column are errors that name them.
dbt: same
files:
  models/rides.sql: select 1 as id
  models/fares.sql: select id from {{ ref('rides') }}
  models/unit_tests.yml: |
    unit_tests:
      - {name: no_input, model: fares, given: [], expect: {rows: []}}
      - {name: bad_given, model: fares, given: [{input: "ref('rides')", rows: [{idd: 1}]}], expect: {rows: []}}
      - {name: bad_expect, model: fares, given: [{input: "ref('rides')", rows: []}], expect: {rows: [{fare_id: 1}]}}
steps:
  - run: run
  - run: test
    exit: 1
    contains: [rides, idd, fare_id]
  - query: select status, count(*) from (select unnest(results, max_depth := 2) from read_json('{root}/target/run_results.json')) group by 1
    rows: [[error, 3]]
