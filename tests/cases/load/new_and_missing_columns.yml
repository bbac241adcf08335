about: A new column is excluded with a warning, and a missing one is rejected, until on_schema_change appends it.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id,depot\n1,north\n"
  in/b.csv: "id,depot,van\n2,south,9\n"
  in/c.csv: "id\n3\n"
steps:
  - run: load
    exit: 1
    error_codes: [schema_changed]
    contains: [van, in/c.csv, depot]
  - write:
      models/sources.yml: |
        sources:
          - name: raw
            tables:
              - name: parcels
                config: {meta: {load: {files: 'in/*.csv', on_schema_change: append_new_columns}}}
  - run: load --reload in/b.csv
  - query: select id, depot, van from raw.parcels order by 1
    rows: [[1, north, null], [2, south, 9], [3, null, null]]
