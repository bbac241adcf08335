about: Without its records, load knows the files by _loaded_file, and still notices one that changed.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id,depot\n1,north\n1,north\n2,\n"
  in/b.csv: "id,depot\n3,east\n"
steps:
  - run: load
  - sql: create table kept as from raw.parcels; drop schema raw cascade; create schema raw; create table raw.parcels as from kept
  - write: {in/b.csv: "id,depot\n3,west\n", in/c.csv: "id,depot\n4,south\n"}
  - run: load
    exit: 1
    error_codes: [changed_file]
    contains: [in/b.csv has changed]
    excludes: [in/a.csv]
  - run: load --reload in/b.csv
  - query: select id, depot from raw.parcels order by 1
    rows: [[1, north], [1, north], [2, null], [3, west], [4, south]]
