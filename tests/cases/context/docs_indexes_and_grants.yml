about: Descriptions are stored as written, whatever they hold; indexes are made on each build; grants only warn on DuckDB.
dbt: same
files:
  models/berths.sql: |
    {{ config(materialized='table', persist_docs={'relation': true, 'columns': true}, grants={'select': ['crew']},
              indexes=[{'columns': ['id'], 'unique': true}]) }}
    select 1 as id, 2 as "Deep End"
  models/properties.yml: |
    models:
      - name: berths
        description: "The harbour's; -- $$ \\ list"
        columns:
          - {name: id, description: "'); drop table berths; --"}
          - {name: Deep End, quote: true, description: In metres}
          - {name: vanished, description: Not there}
steps:
  - run: run
    contains: [Grants for relations are not supported, vanished]
  - run: run
  - query: select comment, index_count from duckdb_tables() where table_name = 'berths'
    rows: [["The harbour's; -- $$ \\ list", 1]]
  - query: select column_name, comment from duckdb_columns() where table_name = 'berths' order by column_index
    rows: [[id, "'); drop table berths; --"], [Deep End, In metres]]
