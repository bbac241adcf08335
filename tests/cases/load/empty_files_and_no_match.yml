about: No match and empty files are no errors, and a column gets its type from its first values.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
steps:
  - run: load
    contains: [no file matches in/*.csv]
  - write: {in/a.csv: "id,sent,note\n", in/b.csv: ""}
  - run: load
    contains: [in/b.csv is empty]
  - query: select count(*) from raw.parcels
    rows: [[0]]
  - write: {in/b.csv: "id,sent,note\n1,2025-03-01,\n"}
  - run: load
  - write: {in/a.csv: "id,sent,note\n2,,fragile\n"}
  - run: load
  - query: select column_name, column_type from (describe raw.parcels) where column_name[1] <> '_'
    rows: [[id, INTEGER], [sent, DATE], [note, VARCHAR]]
  - query: select id, sent, note from raw.parcels order by 1
    rows: [[1, '2025-03-01', null], [2, null, fragile]]
