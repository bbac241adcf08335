about: A misspelled key or value under load is rejected by name.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: 'in/*.csv', mdoe: replace}}}
  in/a.csv: "id\n1\n"
steps:
  - run: load
    exit: [1, 2]
    contains: [mdoe]
  - write:
      models/sources.yml: |
        sources:
          - name: raw
            tables:
              - name: parcels
                config: {meta: {load: {files: 'in/*.csv', mode: overwrite}}}
  - run: load
    exit: [1, 2]
    contains: [overwrite]
  - query: select count(*) from information_schema.tables where table_name = 'parcels'
    rows: [[0]]
