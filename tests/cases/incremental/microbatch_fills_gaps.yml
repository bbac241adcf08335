about: A plain run loads a failed batch and the days that no run reached, and leaves the other days alone.
dbt: Loads only today and yesterday, so the gaps stay.
files:
  models/stg_taps.sql: "{{ config(event_time='tapped_on') }} select * from raw_taps"
  models/taps.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='tapped_on', batch_size='year', begin='2010-01-01') }}
    select tapped_on, cast(n as integer) as n from {{ ref('stg_taps') }}
steps:
  - sql: create table raw_taps as select make_date(y, 6, 1) as tapped_on, if(y = 2016, 'bad', '1') as n from range(2014, 2020) t(y)
  - run: run --event-time-start 2015-01-01 --event-time-end 2018-01-01
    exit: 1
  - sql: update raw_taps set n = '2'
  - run: run
    contains: [missed]
  - sql: update raw_taps set n = '3'
  - run: run
    excludes: [missed]
  - query: select year(tapped_on), n from taps order by 1
    rows: [[2015, 1], [2016, 2], [2017, 1], [2018, 2], [2019, 2]]
