about: Quotes, wildcards and key=value directories in a path mean nothing, overlapping patterns match once, and hidden files are left.
dbt: Has no command that loads files.
files:
  models/sources.yml: |
    sources:
      - name: raw
        tables:
          - name: parcels
            config: {meta: {load: {files: ['in/**/*.csv', './in/*.csv']}}}
  in/a1.csv: "id\n1\n"
  in/a[1].csv: "id\n2\n"
  in/a*.csv: "id\n3\n"
  in/a?.csv: "id\n4\n"
  in/id=9/it's "é".csv: "id\n5\n"
  in/.partial.csv: "id\n6\n"
steps:
  - run: load
  - run: load --reload 'in/a*.csv'
  - query: select * exclude (_loaded_at) from raw.parcels order by 1
    rows: [[1, in/a1.csv], [2, 'in/a[1].csv'], [3, in/a*.csv], [4, 'in/a?.csv'], [5, in/id=9/it's "é".csv]]
