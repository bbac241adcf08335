about: A dropped table gets its files again, also one that was away when it was begun anew; deleted rows stay deleted.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id\n1\n"
  in/b.csv: "id\n2\n"
steps:
  - run: load
  - sql: drop table raw.parcels
  - remove: in/b.csv
  - run: load
  - write: {in/b.csv: "id\n2\n"}
  - run: load
  - query: select id from raw.parcels order by 1
    rows: [[1], [2]]
  - sql: delete from raw.parcels
  - run: load
    contains: [drop it]
  - query: select count(*) from raw.parcels
    rows: [[0]]
