# One project that uses each feature of the project format, as the files that it is made of.
dbt_project.yml: |
  name: shop
  version: '1.0'
  profile: shop
  require-dbt-version: [">=1.8.0", "<2.0.0"]
  on-run-start: "select '{{ target.name }}'"
  on-run-end: ["select count(*) from {{ ref('regions') }}", "select 2"]
  vars: {feeder: "{{ ref('regions') }}", level: warn}
  models:
    +meta: {tier: 1}
    +grants: {select: [reader]}
    shop:
      +persist_docs: {relation: true}
      marts:
        +materialized: "{{ 'table' if target.name == 'dev' else 'view' }}"
        +schema: marts
        tags: mart
        +post_hook: "select '{{ this }}'"
        +enabled: "{{ var('marts', true) }}"
      attic: {+enabled: false}
    kit:
      parts: {+materialized: table, +tags: [ours]}
  seeds:
    shop: {+column_types: {id: bigint}, +quote_columns: true}
  snapshots: {+tags: history}
  sources:
    shop: {+meta: {from: project}, +tags: [project], +freshness: {warn_after: {count: 9, period: day}}}
  data_tests:
    shop: {marts: {+store_failures: true}}
  unit_tests: {+tags: unit}
dbt_packages/kit/dbt_project.yml: |
  name: kit
  version: '1.0'
  on-run-start: select 0
  models: {kit: {+tags: theirs, +schema: kit}}
dbt_packages/kit/macros/all.sql: |
  {% macro generate_alias_name(custom, node) %} kit_{{ node.name }} {% endmacro %}
  {% test above(model, column_name, floor, note=none) %}
  {{ config(severity='warn', tags='from_macro') }}
  select * from {{ model }} where {{ column_name }} <= {{ floor }}
  {% endtest %}
dbt_packages/kit/models/parts.sql: "{{ config(materialized='view') }} select * from {{ source('depot', 'bins') }}"
dbt_packages/kit/models/kit.yml: |
  sources: [{name: depot, schema: theirs, tables: [{name: bins, description: Bins}, {name: racks}]}]
  models: [{name: parts, columns: [{name: id, tests: [unique]}]}]
packages.yml: "packages: [{local: vendor/kit}]"
macros/cents.sql: "{% macro cents(amount, scale=2) %}{{ amount }} / 100{% endmacro %}"
macros/macros.yml: |
  macros:
    - name: cents
      description: "{{ doc('money') }}"
      arguments: [{name: amount, type: column, description: In cents}, {name: scale, type: int}]
models/docs.md: |
  {% docs money %}
  An amount in {{ 'euros' }}. {% raw %}{{ untouched }}{% endraw %}
  {% enddocs %}
models/sources.yml: |
  sources:
    - name: yard
      database: "{{ target.database }}"
      schema: "{{ var('raw', 'landing') }}"
      description: "{{ doc('shop', 'money') }}"
      loader: van
      tags: [outer]
      quoting: {identifier: false, column: true}
      config:
        meta: {owner: yard, depth: 1}
        loaded_at_field: seen_at
        freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 2, period: day}}
      tables:
        - name: carts
          identifier: RawCarts
          config: {meta: {depth: 2}, tags: inner, freshness: {warn_after: {count: 5, period: minute}, filter: id > 0}}
          external: {location: carts.csv, partitions: [{name: day, data_type: date}], custom: 1}
          columns:
            - {name: id, description: "{{ doc('money') }}", data_tests: [unique, {accepted_values: {arguments: {values: [1, 2.5, é]}}}]}
        - {name: still, config: {freshness: null, loaded_at_field: null}}
        - {name: queried, config: {loaded_at_query: "select max(at) from {{ this }}"}}
        - {name: gone, config: {enabled: false}, columns: [{name: id, tests: [not_null]}]}
    - {name: plain, tables: [{name: table}]}
    - {name: depot, overrides: kit, schema: ours, tables: [{name: bins, identifier: boxes}]}
models/carts.sql: |
  {{ config(materialized='ephemeral', tags=['a', "b"], full_refresh=False) }}
  {# ref('nowhere') #}
  select * from {{ source('yard', 'carts') }}
models/marts/orders.sql: |
  {{
    config(materialized = 'incremental', unique_key=['id', "day",], on_schema_change='fail',
           incremental_strategy=var('how', 'merge'), lookback=-2, enabled=true, alias='o' ~ target.name,
           partition_by={"field": 'day', 'size': 1.5}, grants={'+select': 'clerk'}, meta={'own': none},
           pre_hook=["select * from {{ ref('kit', 'parts') }}", {'sql': 'select 1', 'transaction': false}],
           post_hook=after_commit('select 3'))
  }}
  select {{ cents('total') }} from {{ ref('carts') }}, {{ var('feeder') }}, {{ ref('people', v=1) }}
  {% if is_incremental() %} where true {% endif %}
models/marts/ticks.sql: |
  {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at', batch_size='day') }}
  select {{ function('twice') }}(1) from {{ ref('people') }}
models/marts/forecast.py: |
  def model(dbt, session):
      dbt.config(tags=["py"], packages=["numpy"])  # dbt.ref("nowhere")
      return dbt.ref("orders").join(dbt.source("plain", "table"))
models/marts/marts.yml: |
  groups: [{name: sales, owner: {name: Odile, chat: sales}}]
  models:
    - name: orders
      description: "Orders. {{ doc('money') }}"
      access: private
      config: {group: sales, contract: {enforced: true}, tags: [described], docs: {node_color: red}}
      constraints:
        - {type: primary_key, columns: [id, day]}
        - {type: foreign_key, columns: [region], to: "ref('regions')", to_columns: [id]}
      data_tests:
        - kit.above: {arguments: {column_name: id + 1, floor: "{{ var('floor', 0) }}", note: {b: [1, ~], a: true}}}
      columns:
        - name: id
          data_type: int
          constraints: [{type: not_null, warn_unenforced: false}]
          config: {tags: [key], meta: {pii: false}}
          policy: open
          data_tests:
            - unique: {config: {where: 'day > "x"', limit: 5, tags: quick, store_failures_as: view}}
            - not_null: {severity: "{{ var('level') }}", description: "{{ doc('money') }}"}
            - relationships: {arguments: {to: "source('yard', 'carts')", field: id}, config: {tags: [slow], error_if: ">9"}}
            - kit.above: {name: id_is_positive, arguments: {floor: 0}, config: {severity: error, meta: {a: 1}}}
        - name: day
          quote: true
          data_type: date
          tests:
            - accepted_values: {values: [2024-01-01, a very long value that makes the name too long for a table]}
            - {test_name: not_null, config: {enabled: false}}
    - name: forecast
      config: {group: sales}
    - name: ticks
      config: {begin: 2024-01-01, freshness: {build_after: {count: 4, period: hour}}}
    - {name: unwritten, columns: [{name: id, tests: [unique]}]}
  unit_tests:
    - name: adds_up
      model: orders
      overrides: {macros: {is_incremental: false}}
      given:
        - {input: "ref('carts')", rows: [{id: ~}, {id: 1, day: 2024-02-03}]}
        - {input: "ref('regions')"}
        - {input: "ref('people', v=1)", format: csv, fixture: folk}
      expect: {format: sql, rows: select 1}
    - {name: greets, model: people, versions: {exclude: [3]}, given: [], expect: {format: csv, rows: "id,name\n1,\n"}}
    - {name: dusty, model: old, given: [], expect: {rows: []}}
  exposures:
    - name: board
      type: dashboard
      maturity: low
      owner: {email: board@example.com}
      config: {tags: [z, a], meta: {k: v}}
      depends_on: ["ref('people')", "source('yard', 'carts')", "metric('heads')"]
models/metrics.yml: |
  semantic_models:
    - name: folk
      model: ref('people')
      defaults: {agg_time_dimension: born}
      entities: [{name: person, type: primary, expr: id}]
      dimensions: [{name: born, type: time, type_params: {time_granularity: day}}]
      measures: [{name: heads, agg: sum, expr: 1}]
  metrics:
    - {name: heads, label: Heads, type: simple, type_params: {measure: heads}, filter: "{{ Entity('person') }} > 0"}
  models:
    - {name: days, time_spine: {standard_granularity_column: day}, columns: [{name: day, granularity: day}]}
models/days.sql: select current_date as day
models/people_v1.sql: select 1 as id
models/people.sql: select 2 as id
models/people_next.sql: select 3 as id
models/attic/old.sql: select * from {{ ref('nowhere') }}
models/attic/revived.sql: select 1 as id
models/people.yml: |
  models:
    - name: people
      latest_version: 2
      config: {tags: [folk], meta: {a: {b: 1}}}
      columns:
        - {name: id, tests: [unique, not_null]}
        - {name: age, description: Years}
      versions:
        - {v: 1, deprecation_date: 2999-01-01 00:00:00+00:00, config: {alias: people, tags: [first]}}
        - {v: 2, columns: [{include: all, exclude: [age]}, {name: born}]}
        - {v: 3, defined_in: people_next, description: Next, columns: [{include: [age]}]}
    - {name: old, description: "{{ doc('nowhere') }}", columns: [{name: id, tests: [unique]}]}
    - {name: revived, config: {enabled: true}}
seeds/maps/regions.csv: "id,name\r\n1,north\r\n"
seeds/seeds.yml: |
  seeds: [{name: regions, config: {column_types: {name: text}}, columns: [{name: id, tests: [unique]}]}]
snapshots/deep/history.sql: |
  {% snapshot cart_history %}
  {{ config(target_schema='archive', unique_key='id', strategy='check', check_cols=['a']) }}
  select * from {{ ref('carts') }}
  {% endsnapshot %}
snapshots/deep/more.yml: |
  snapshots:
    - name: yard_history
      relation: source('yard', 'carts')
      config: {unique_key: id, strategy: timestamp, updated_at: at, snapshot_meta_column_names: {dbt_valid_to: until}}
analyses/trend.sql: select * from {{ ref('people') }}
functions/twice.sql: x * 2
functions/twice.yml: |
  functions: [{name: twice, arguments: [{name: x, data_type: int}], returns: {data_type: int}}]
tests/sums/no_gaps.sql: "{{ config(severity='warn') }} select * from {{ ref('people') }}"
tests/tests.yml: |
  data_tests: [{name: no_gaps, description: No gaps, config: {limit: 3}}]
tests/fixtures/folk.csv: "id,name\n1,\"a, \"\"b\"\"\"\n"
