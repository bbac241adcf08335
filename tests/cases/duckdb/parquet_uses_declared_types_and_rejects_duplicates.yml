about: A Parquet file takes the declared data_type if its values fit, and one with the rows of a loaded file is rejected.
dbt: Has no load command.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: fees
            columns: [{name: fee, data_type: 'decimal(8,2)'}]
            config: {meta: {load: {files: '*.parquet'}}}
steps:
  - sql: |
      copy (select 1.25::double as fee) to '{root}/a.parquet';
      copy (select 1.25::double as fee) to '{root}/b.parquet' (compression zstd);
      copy (select 1.255::decimal(8, 3) as fee) to '{root}/c.parquet'
  - run: load
    exit: 1
    error_codes: [duplicate_file]
    contains: [b.parquet has the same rows as a.parquet, "'1.255', which does not fit"]
  - query: select fee, typeof(fee) from raw.fees
    rows: [['1.25', 'DECIMAL(8,2)']]
