about: Under mode replace a changed file replaces its own rows, even as a column widens; an emptied one does not.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv', mode: replace}}}
  in/a.csv: "id,kilos\n1,5\n2,6\n"
  in/b.csv: "id,kilos\n3,7\n"
steps:
  - run: load
  - write: {in/a.csv: "id,kilos\n1,5.5\n"}
  - run: load
    contains: [kilos]
  - query: select id, kilos from raw.parcels order by _loaded_at
    rows: [[3, '7.0'], [1, '5.5']]
  - write: {in/a.csv: ""}
  - run: load
    exit: 1
    error_codes: [changed_file]
    contains: [in/a.csv, empty]
  - write: {in/a.csv: "id,kilos\n"}
  - run: load
  - query: select id from raw.parcels
    rows: [[3]]
