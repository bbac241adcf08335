about: _loaded_at is later than that of every stored row, even one from the future.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id\n1\n"
steps:
  - run: load
  - sql: update raw.parcels set _loaded_at = '2999-01-01'
  - write: {in/b.csv: "id\n2\n", in/c.csv: "id\n3\n"}
  - run: load
  - query: select id, _loaded_at from raw.parcels order by 1
    rows: [[1, '2999-01-01 00:00:00'], [2, '2999-01-01 00:00:00.000001'], [3, '2999-01-01 00:00:00.000002']]
