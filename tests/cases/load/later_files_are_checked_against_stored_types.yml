about: Text stays as written, numbers and dates widen, and any other type mismatch is rejected by column.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv'}}}
  in/a.csv: "id,code,kilos,sent,urgent\n1,007,5,2025-03-01,true\n"
  in/b.csv: "CODE,id,kilos,sent,urgent\n1.50,2.0,null,2025-03-02 00:00:00,FALSE\n"
steps:
  - run: load
  - query: select column_name, column_type from (describe raw.parcels) where column_name[1] <> '_'
    rows: [[id, INTEGER], [code, VARCHAR], [kilos, INTEGER], [sent, DATE], [urgent, BOOLEAN]]
  - write: {in/c.csv: "id,code,kilos,sent,urgent\n3000000000,12,2.5,2025-03-03T10:00:00.5+02:00,\n"}
  - run: load
    contains: [kilos, sent]
  - query: select * exclude (_loaded_at, _loaded_file) from raw.parcels order by 1
    rows:
      - [1, '007', '5.0', '2025-03-01 00:00:00', true]
      - [2, '1.50', null, '2025-03-02 00:00:00', false]
      - [3000000000, '12', '2.5', '2025-03-03 08:00:00.5', null]
  - write:
      in/d.csv: "id,code,kilos,sent,urgent\n004,x,1,,\n"
      in/e.csv: "id,code,kilos,sent,urgent\n5,x,1,01/02/03,\n"
      in/f.csv: "id,code,kilos,sent,urgent\ntrue,x,1,,\n"
      in/g.csv: "id,code,kilos,sent,urgent\n6,x,9007199254740993,,\n"
  - run: load
    exit: 1
    error_codes: [lossy_cast]
    contains: [in/d.csv, in/e.csv, in/f.csv, in/g.csv, sent, kilos]
  - query: select count(*) from raw.parcels
    rows: [[3]]
