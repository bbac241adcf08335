about: A pointer never takes the name of another node, of a source's table or of a snapshot that dbt built.
dbt: Replaces each of those tables with the view.
files:
  models/parcels.sql: "{{ config(materialized='table') }} select 7 as id"
  models/customers_v1.sql: select 1 as id
  models/schema.yml: |
    sources:
      - {name: raw, schema: main, tables: [{name: landed}]}
    models:
      - name: customers
        config:
          latest_version_pointer: {enabled: true, alias: "{{ var('pointer') }}"}
        versions: [{v: 1}]
steps:
  - sql: |
      create table landed as select 8 as id;
      create table old_history as select 9 as id, 'a' as dbt_scd_id
  - run: "run --vars 'pointer: PARCELS'"
    exit: 1
    contains: [belongs to model.shop.parcels]
  - run: "run --vars 'pointer: landed'"
    exit: 1
    contains: [belongs to source.shop.raw.landed]
  - run: "run --vars 'pointer: old_history'"
    exit: 1
    contains: [may hold history]
  - run: "run --vars 'pointer: customers_v1'"
    exit: 1
    contains: [already aliased]
  - query: select parcels.id, landed.id, old_history.id from parcels, landed, old_history
    rows: [[7, 8, 9]]
