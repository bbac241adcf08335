about: A ref that parsing did not reach is rejected, with the line that declares it.
dbt: same
files:
  models/tides.sql: select 1 as id
  models/late.sql: select 1 as id {% if execute %} from {{ ref('tides') }} {% endif %}
steps:
  - run: run
    exit: 1
    contains: ["unable to infer all dependencies", "-- depends_on: {{ ref('tides') }}"]
  - write:
      models/late.sql: |
        -- depends_on: {{ ref('tides') }}
        select id {% if execute %} from {{ ref('tides') }} {% endif %}
  - run: run
