about: A bad file is named with its line, leaves no rows, blocks no other file, and loads once fixed.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id,depot\n1,north\n"
  in/b.csv: "id,depot\n2,south\n3\n"
  in/c.csv: "id,depot\n4,east\n"
steps:
  - run: load
    exit: 1
    error_codes: [invalid_file]
    contains: [in/b.csv, line 3]
  - query: select id from raw.parcels order by 1
    rows: [[1], [4]]
  - write: {in/b.csv: "id,depot\n2,south\n3,west\n"}
  - run: load
  - query: select id from raw.parcels order by _loaded_at, id
    rows: [[1], [4], [2], [3]]
