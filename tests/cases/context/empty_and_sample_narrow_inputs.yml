about: Under --empty and --sample a ref reads no rows or a window of them, and render() still gives its plain name.
dbt: same
files:
  models/visits.sql: |
    {{ config(materialized='table', event_time='seen') }}
    select * from range(timestamp '2024-01-01', timestamp '2024-01-06', interval 1 day) t(seen)
  models/counted.sql: |
    {{ config(materialized='table') }}
    select (select count(*) from {{ ref('visits') }} as v) as narrowed, (select count(*) from {{ ref('visits').render() }}) as whole
steps:
  - run: run --empty
  - query: select * from counted
    rows: [[0, 5]]
  - run: "run --sample \"{'start': '2024-01-02', 'end': '2024-01-04'}\""
  - query: select * from counted
    rows: [[2, 5]]
