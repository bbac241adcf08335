about: Parquet files that share a transaction keep their own names and times, and a file with a wider type is not cast to another file's.
dbt: Has no load command.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: fees
            config: {meta: {load: {files: '*.parquet'}}}
steps:
  - sql: |
      copy (select 1.5::decimal(8, 1) as fee) to '{root}/a [1].parquet';
      copy (select 2.5::decimal(8, 1) as fee) to '{root}/b''s.parquet';
      copy (select 0::decimal(8, 1) as fee limit 0) to '{root}/c.parquet';
      copy (select 3.125::decimal(8, 3) as fee) to '{root}/d.parquet'
  - run: load
    contains: [3 rows from 4 files]
  - query: select sum(fee), min(_loaded_file) from raw.fees group by _loaded_at order by _loaded_at
    rows: [['1.500', 'a [1].parquet'], ['2.500', "b's.parquet"], ['3.125', d.parquet]]
  - write: {e.parquet: not a Parquet file}
  - run: load
    exit: 1
    error_codes: [invalid_file]
    contains: [cannot read e.parquet, 4 already loaded]
