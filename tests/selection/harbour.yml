# The files of a project that has one of everything that can be selected.
dbt_project.yml: |
  name: shop
  version: '1.0'
  profile: shop
  on-run-start: select 1
  models:
    shop:
      staging: {+tags: [daily]}
      marts:
        +materialized: "{{ 'table' if target.name == 'dev' else 'view' }}"
packages.yml: "packages: [local: ../tides]"
dbt_packages/tides/dbt_project.yml: |
  name: tides
  version: '1.0'
dbt_packages/tides/models/tide_table.sql: select 1 as id
macros/rates.sql: |
  {% macro fee() %}{{ adapter.dispatch('rate')() }}{% endmacro %}
  {% macro default__rate() %}2{% endmacro %}
  {% test positive(model, column_name) %}select * from {{ model }} where {{ column_name }} < 0{% endtest %}
seeds/ports.csv: "id\n1\n"
analyses/survey.sql: select * from {{ ref('voyages') }}
snapshots/ship_history.sql: |
  {% snapshot ship_history %}
  {{ config(unique_key='id', strategy='check', check_cols='all') }}
  select * from {{ ref('stg_ships') }}
  {% endsnapshot %}
functions/twice.sql: n * 2
functions/functions.yml: |
  functions:
    - name: twice
      arguments: [{name: n, data_type: integer}]
      returns: {data_type: integer}
tests/every_voyage_has_a_port.sql: |
  select id from {{ ref('voyages') }} except select id from {{ ref('ports') }}
models/blank.sql: ""
models/retired.sql: "{{ config(enabled=false) }} select 1 as id"
models/days.sql: select date '2026-01-01' as day
models/staging/stg_ships.sql: select * from {{ source('yard', 'ships') }}
models/staging/stg_crews.sql: |
  {{ config(materialized='ephemeral', meta={'owners': ['ann', 'bo'], 'checked': true}) }}
  select * from {{ source('yard', 'crews') }}
models/staging/sources.yml: |
  sources:
    - name: yard
      schema: "{{ target.schema }}"
      config: {tags: [raw]}
      tables:
        - name: ships
          config:
            loaded_at_field: seen
            freshness: {warn_after: {count: 1, period: day}}
          columns: [{name: id, data_tests: [not_null]}]
        - name: crews
  models:
    - name: stg_ships
      columns:
        - name: id
          data_tests:
            - unique: {config: {severity: warn, store_failures: true}}
            - relationships: {arguments: {to: "source('yard', 'crews')", field: id}}
    - name: retired
      columns: [{name: id, data_tests: [unique]}]
models/marts/voyages.sql: |
  {{ config(tags='weekly') }}
  select id, {{ fee() }} as fee, date '2026-01-01' as day
  from {{ ref('stg_ships') }} join {{ ref('stg_crews') }} using (id)
models/marts/berths_v1.sql: select id from {{ ref('ports') }}
models/marts/berths_v2.sql: select id from {{ ref('ports') }}
models/marts/berths_v10.sql: select id from {{ ref('ports') }}
models/marts/ledger.sql: select id, fee from {{ ref('voyages') }}
models/marts/notes.md: "{% docs fee %}What a voyage costs.{% enddocs %}"
models/marts/marts.yml: |
  groups:
    - {name: accounts, owner: {name: Ann}}
  models:
    - name: days
      time_spine: {standard_granularity_column: day}
      columns: [{name: day, granularity: day}]
    - name: voyages
      description: Trips.
      config: {access: public, persist_docs: {relation: true}}
      columns:
        - name: id
          data_tests:
            - relationships: {arguments: {to: "ref('stg_ships')", field: id}}
        - {name: fee, description: "{{ doc('fee') }}", data_tests: [positive]}
    - name: ledger
      config: {group: accounts, access: private, materialized: table, contract: {enforced: true}}
      constraints: [{type: primary_key, columns: [id]}]
      columns:
        - {name: id, data_type: integer, constraints: [type: not_null], data_tests: [unique]}
        - {name: fee, data_type: "decimal(9, 2)"}
    - name: berths
      latest_version: 2
      config: {contract: {enforced: true}}
      columns: [{name: id, data_type: integer}]
      versions: [{v: 1, deprecation_date: 2999-01-01}, v: 2, v: 10]
  unit_tests:
    - name: ledger_keeps_fees
      model: ledger
      given: [{input: "ref('voyages')", rows: [{id: 1, fee: 2, day: 2026-01-01}]}]
      expect: {format: csv, rows: "id,fee\n1,2"}
    - name: berths_are_ports
      model: berths
      versions: {include: [1, 2]}
      overrides: {vars: {depth: 3}}
      given: [{input: "ref('ports')", rows: [id: 1]}]
      expect: {rows: [id: 1]}
  exposures:
    - {name: board, type: dashboard, owner: {name: Bo}, depends_on: ["ref('voyages')", "metric('fees')"]}
  semantic_models:
    - name: trips
      model: ref('voyages')
      defaults: {agg_time_dimension: sailed}
      entities: [{name: voyage, type: primary, expr: id}]
      dimensions: [{name: sailed, expr: day, type: time, type_params: {time_granularity: day}}]
      measures: [{name: fee, agg: sum}]
  metrics:
    - {name: fees, label: Fees, type: simple, type_params: {measure: fee}}
  saved_queries:
    - name: daily_fees
      query_params: {metrics: [fees], group_by: ["TimeDimension('metric_time', 'day')"]}
      exports: [{name: fees_by_day, config: {export_as: table}}]
selectors.yml: |
  selectors:
    - name: early
      definition: tag:daily+1
    - name: careful
      default: "{{ (env_var('CAREFUL', '') == 'yes') | as_bool }}"
      definition: {method: fqn, value: voyages, indirect_selection: cautious}
    - name: late
      definition:
        union:
          - {method: path, value: models/marts, parents: true, parents_depth: 1}
          - intersection: [config.meta.checked: true, "*"]
          - exclude: [{method: selector, value: early}, "version:old"]
