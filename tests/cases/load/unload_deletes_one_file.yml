about: --unload deletes the rows of one file, even one that is gone, and the file stays unloaded until it changes or is reloaded.
dbt: Has no load command.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: fees
            config: {meta: {load: {files: 'landing/*.csv'}}}
  landing/a.csv: "id\n1\n"
  landing/b.csv: "id\n2\n"
  landing/c.csv: "id\n3\n"
  landing/d.csv: "id\n4\n"
steps:
  - run: load
  - remove: landing/a.csv
  - run: load --unload landing/a.csv ./landing/b.csv landing/c.csv
    contains: [3 rows of 3 files deleted]
  - run: load --unload landing/z.csv
    exit: 2
    contains: [landing/z.csv]
  - run: load
    contains: [landing/b.csv was unloaded]
  - query: select id from raw.fees
    rows: [[4]]
  - write: {landing/b.csv: "id\n5\n"}
  - run: load --reload landing/c.csv
  - query: select id from raw.fees order by 1
    rows: [[3], [4], [5]]
