about: A unit test can stand in for this, a source, an ephemeral parent and the environment, and runs for each version.
dbt: same
files:
  models/recent.sql: "{{ config(materialized='ephemeral') }} select 1 as id"
  models/visits.sql: |
    {{ config(materialized='incremental') }}
    with seen as (select id, '{{ env_var("PORT", "none") }}' as port from {{ source('main', 'gate') }})
    select * from seen where id in (select id from {{ ref('recent') }})
    {% if is_incremental() %} and id > (select max(id) from {{ this }}) {% endif %}
  models/stamps_v1.sql: select id, {{ dbt.current_timestamp() }} as seen from {{ ref('visits') }}
  models/stamps_v2.sql: select id + 1 as id, {{ current_timestamp() }} as seen from {{ ref('visits') }}
  models/properties.yml: |
    sources: [{name: main, tables: [{name: gate}]}]
    models: [{name: stamps, latest_version: 2, versions: [{v: 1}, {v: 2}]}]
    unit_tests:
      - name: only_new_rows
        model: visits
        overrides: {macros: {is_incremental: true}, env_vars: {PORT: Alder}}
        given:
          - {input: "source('main', 'gate')", rows: [{id: 1}, {id: 2}, {id: 3}]}
          - {input: "ref('recent')", format: sql, rows: select 1 as id union all select 2}
          - {input: this, rows: [{id: 1}]}
        expect: {format: sql, rows: "select 'Alder' as port, 2 as id"}
      - name: first_run
        model: visits
        overrides: {macros: {is_incremental: false}}
        given:
          - {input: "source('main', 'gate')", rows: [{ID: 1}]}
          - {input: "ref('recent')", format: sql, rows: select 1 as id}
        expect: {rows: [{id: 1, port: none}]}
      - name: frozen_clock
        model: stamps
        overrides: {macros: {current_timestamp: "date '2025-01-01'"}}
        given: [{input: "ref('visits')", rows: [{id: 41}]}]
        expect: {rows: [{id: 41, seen: 2025-01-01}]}
steps:
  - sql: create table gate as select 1 as id
  - run: run
  - run: test
    exit: 1
    contains: [differs from, frozen_clock_v2]
  - query: select split_part(unique_id, '.', 4), status from (select unnest(results, max_depth := 2) from read_json('{root}/target/run_results.json')) order by 1
    rows: [[first_run, pass], [frozen_clock_v1, pass], [frozen_clock_v2, fail], [only_new_rows, pass]]
