about: Parquet columns keep their types and widen without loss, also beside a CSV file; a broken file is named.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'p*.*[tv]'}}}
steps:
  - sql: copy (select 1::smallint as id, 2.50::decimal(5, 2) as fee, [1, 2] as legs) to '{root}/p1.parquet'
  - sql: copy (select [3] as legs, 1.125::decimal(6, 3) as FEE, 70000 as id) to '{root}/p2.parquet'
  - write: {p3.csv: "id,fee,legs\n5,0.1,\n", p4.parquet: "not a Parquet file at all"}
  - run: load
    exit: 1
    error_codes: [invalid_file]
    contains: [p4.parquet]
  - query: select id, fee, legs from raw.parcels order by _loaded_at
    rows: [[1, '2.500', '[1, 2]'], [70000, '1.125', '[3]'], [5, '0.100', null]]
