about: Text loads into a date or timestamp unless a time of day, an offset or digits would be lost; a date widens to a timestamp.
dbt: Drops the time of day, the offset and the digits.
files:
  models/visits.sql: |
    {{ config(materialized='incremental') }}
    select * from raw_visits
steps:
  - sql: create table raw_visits as select date '2025-01-01' as visit_day, timestamp '2025-01-01' as seen_at
  - run: run
  - sql: create or replace table raw_visits as select '2025-01-02 00:00' as visit_day, '2025-01-02T03:04:05.600000000Z' as seen_at
  - run: run
  - sql: update raw_visits set visit_day = '2025-01-03 10:00'
  - run: run
    exit: 1
    error_codes: [lossy_cast]
    contains: [visit_day, '2025-01-03 10:00']
  - sql: update raw_visits set visit_day = '2025-01-03', seen_at = '2025-01-03 10:00:00+02'
  - run: run
    exit: 1
    error_codes: [lossy_cast]
    contains: [seen_at]
  - sql: update raw_visits set seen_at = '2025-01-03 10:00:00.1234567'
  - run: run
    exit: 1
    error_codes: [lossy_cast]
    contains: [seen_at]
  - sql: create or replace table raw_visits as select timestamp '2025-01-04 12:00' as visit_day, date '2025-01-04' as seen_at
  - run: run
    contains: [widened visit_day]
  - query: select * from visits order by 1
    rows:
      - ['2025-01-01 00:00:00', '2025-01-01 00:00:00']
      - ['2025-01-02 00:00:00', '2025-01-02 03:04:05.6']
      - ['2025-01-04 12:00:00', '2025-01-04 00:00:00']
