about: Small files share a transaction, yet each has its own time and record, and one that the table rejects does not keep out the others.
dbt: Has no load command.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: fees
            config: {meta: {load: {files: 'landing/*'}}}
  landing/a.csv: "id,depot\n1,x\n2,y\n"
  landing/b.jsonl: '{"id": 3, "depot": "z"}'
steps:
  - sql: create schema raw; create table raw.fees (id integer not null, depot varchar)
  - run: load
  - write: {landing/c.csv: "id,depot\n4,x\n", landing/d.csv: "id,depot\n,x\n", landing/e.csv: "id,depot\n5,x\n"}
  - run: load
    exit: 1
    contains: [cannot load landing/d.csv, 2 rows from 2 files]
  - remove: landing/d.csv
  - run: load
    contains: [4 already loaded]
  - query: select min(id), count(*), min(_loaded_file) from raw.fees group by _loaded_at order by _loaded_at
    rows: [[1, 2, landing/a.csv], [3, 1, landing/b.jsonl], [4, 1, landing/c.csv], [5, 1, landing/e.csv]]
