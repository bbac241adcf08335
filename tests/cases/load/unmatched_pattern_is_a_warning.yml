about: Each pattern that matches no file is a warning, even if another pattern matches.
dbt: dbt has no load command.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: orders
            config: {meta: {load: {files: [landing/*.csv, landnig/*.tsv]}}}
  landing/a.csv: "id\n1\n"
steps:
  - run: load --warn-error
    exit: 1
    contains: [LoadPatternUnmatched]
  - run: load -q
    contains: [WARNING, no file matches landnig/*.tsv]
  - run: load
    contains: [WARN=1]
  - query: select id from raw.orders
    rows: [[1]]
