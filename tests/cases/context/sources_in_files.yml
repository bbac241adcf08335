about: external_location is filled in from the table's settings by each formatter, and quoted unless it is a call.
dbt: same
files:
  data/piers.csv: "id\n1\n"
  data/boats_2024.csv: "id\n2\n"
  data/crews.csv: "id\n3\n"
  data/nets.csv: "id\n4\n"
  models/sources.yml: |
    sources:
      - name: files
        meta: {external_location: 'data/{name}.csv'}
        tables:
          - name: piers
          - name: boats
            meta: {year: 2024, external_location: "read_csv('data/{identifier}_{year}.csv')"}
          - name: crews
            config: {formatter: oldstyle, external_location: 'data/%(name)s.csv'}
          - name: nets
            config: {formatter: template, external_location: "read_csv('data/${name}.csv', types={'id': 'int'})"}
  models/gathered.sql: |
    {{ config(materialized='table') }}
    {% for name in ['piers', 'boats', 'crews', 'nets'] %}
    {{ 'union all' if not loop.first }} select id from {{ source('files', name) }}
    {% endfor %}
steps:
  - run: run
  - query: select id from gathered order by 1
    rows: [[1], [2], [3], [4]]
