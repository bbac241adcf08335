about: An external model is written to files and read through a view, with or without rows; a table function takes parameters.
dbt: same
files:
  models/plain.sql: "{{ config(materialized='external') }} select 1 as id"
  models/piped.sql: |
    {{ config(materialized='external', location='piped.csv.gz', delimiter='|', options={'null': 'NA'}) }}
    select * from (values (1, 'a,b'), (2, null)) t(id, word)
  models/by_year.sql: |
    {{ config(materialized='external', location='by_year', options={'partition_by': 'year', 'overwrite_or_ignore': 1}) }}
    select * from (values (1, 2023), (2, 2024)) t(id, year)
  models/no_rows.sql: "{{ config(materialized='external', format='json') }} select 1 as id where false"
  models/above.sql: "{{ config(materialized='table_function', parameters=['low']) }} select id from {{ ref('piped') }} where id > low"
  models/gathered.sql: |
    {{ config(materialized='table') }}
    select (select id from {{ ref('plain') }}) as plain, (select list(word order by id) from {{ ref('piped') }}) as words,
      (select sum(id * year) from {{ ref('by_year') }}) as years, (select count(id) from {{ ref('no_rows') }}) as no_rows,
      (select id from {{ ref('above') }}(1)) as above
steps:
  - run: run
  - run: run
  - query: select plain, words[1], words[2], years, no_rows, above from gathered
    rows: [[1, 'a,b', null, 6071, 0, 2]]
  - query: select id from '{root}/plain.parquet' union all select id from '{root}/by_year/year=2024/*.parquet'
    rows: [[1], [2]]
