about: JSON strings stay text unless they are dates, nested values are JSON, and a broken line is named.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.jsonl'}}}
  in/a.jsonl: |
    {"id": 1, "code": "42", "sent": "2025-03-01", "size": {"w": 2}, "ok": true}
    {"code": "null", "id": 9007199254740993, "it's": 0.5}
steps:
  - run: load
  - query: select column_name, column_type from (describe raw.parcels) where column_name[1] <> '_'
    rows: [[id, BIGINT], [code, VARCHAR], [sent, DATE], [size, JSON], [ok, BOOLEAN], [it's, DOUBLE]]
  - write:
      in/b.jsonl: |
        {"id": 3, "code": "007", "sent": null, "size": "small", "ok": false, "it's": 2}
      in/c.jsonl: "{\"id\": 4}\n{\"id\": \n"
  - run: load
    exit: 1
    error_codes: [invalid_file]
    contains: [in/c.jsonl, line 2]
  - query: select id, code, size from raw.parcels order by 1
    rows: [[1, '42', '{"w":2}'], [3, '007', '"small"'], [9007199254740993, 'null', null]]
