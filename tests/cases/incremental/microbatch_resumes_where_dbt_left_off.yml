about: On a table that another tool built or added to, a plain run resumes from the latest stored event time; a failing full refresh keeps the table.
dbt: Loads only the last two batches, and a failing full refresh leaves part of the table.
files:
  models/stg_taps.sql: "{{ config(event_time='tapped_on') }} select * from raw_taps"
  models/taps.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='tapped_on', batch_size='year', begin='2010-01-01') }}
    select tapped_on, cast(n as integer) as n from {{ ref('stg_taps') }}
steps:
  - sql: |
      create table raw_taps as select make_date(y, 6, 1) as tapped_on, '2' as n from range(2012, 2020) t(y);
      create table taps as select tapped_on, 1 as n from raw_taps where year(tapped_on) < 2015
  - run: run --event-time-start 2012-01-01 --event-time-end 2013-01-01
  - sql: insert into taps select tapped_on, 1 from raw_taps where year(tapped_on) in (2015, 2016, 2017)
  - run: run
  - sql: update raw_taps set n = 'bad' where year(tapped_on) = 2016
  - run: run --full-refresh
    exit: 1
    contains: ['2016']
  - query: select list(n order by tapped_on) from taps
    rows: [['[2, 1, 1, 1, 1, 2, 2, 2]']]
