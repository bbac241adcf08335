about: A table that another tool filled is rejected; an empty one is used, with its types.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id,fee\n1,2.5\n"
steps:
  - sql: create schema raw; create table raw.parcels as select '1' as id, 2.5::decimal(6, 2) as fee
  - run: load
    exit: 1
    contains: [raw.parcels, _loaded_file]
  - sql: delete from raw.parcels
  - run: load
  - run: load
  - query: select id || '', fee, _loaded_file from raw.parcels
    rows: [['1', '2.50', in/a.csv]]
