about: A changed file is reported until --reload replaces its rows; one that was only rewritten is not.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id,depot\n1,north\n2,south\n"
  in/b.csv: "id,depot\n3,east\n"
steps:
  - run: load
  - write: {in/a.csv: "id,depot\n1,north\n2,SOUTH\n", in/b.csv: "id,depot\n3,east\n"}
  - run: load
    exit: 1
    error_codes: [changed_file]
    contains: [in/a.csv has changed, --reload]
    excludes: [in/b.csv]
  - query: select depot from raw.parcels order by id
    rows: [[north], [south], [east]]
  - run: load --reload in/typo.csv
    exit: [1, 2]
    contains: [in/typo.csv]
  - run: load --reload ./in/a.csv
  - run: load
  - query: select depot from raw.parcels order by _loaded_at, id
    rows: [[east], [north], [SOUTH]]
  - write: {in/a.csv: "id,depot\nseven,north\n"}
  - run: load --reload in/a.csv
    exit: 1
    error_codes: [lossy_cast]
    contains: [in/a.csv, id]
  - query: select count(*) from raw.parcels
    rows: [[3]]
