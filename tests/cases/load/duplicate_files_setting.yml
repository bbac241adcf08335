about: A file with the rows of a loaded one is rejected in any layout, naming both, unless duplicate_files is skip or load.
dbt: Has no load command.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: fees
            config: {meta: {load: {files: 'landing/*.csv', duplicate_files: "{{ var('duplicates', 'reject') }}"}}}
  landing/a.csv: "id,fee\n1,10\n2,20\n"
  landing/b.csv: "fee;id\r\n20;2\r\n10;1\r\n"
  landing/c.csv: "id,fee\n1,20\n2,10\n"
  landing/d.csv: "id,fee\n"
  landing/e.csv: "id,fee\n"
steps:
  - run: load
    exit: 1
    error_codes: [duplicate_file]
    contains: [landing/b.csv has the same rows as landing/a.csv, 4 rows from 4 files]
  - run: "load --vars '{duplicates: skip}'"
    contains: [skipped, landing/b.csv]
  - query: select count(*) from raw.fees
    rows: [[4]]
  - run: "load --vars '{duplicates: load}'"
  - query: select count(*) from raw.fees
    rows: [[6]]
