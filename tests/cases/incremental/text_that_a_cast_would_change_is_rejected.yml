about: Text fits a number or boolean column unless the cast would round it or drop a leading zero.
dbt: Rounds the text to the column's type.
files:
  models/readings.sql: |
    {{ config(materialized='incremental', incremental_strategy='append') }}
    {% if is_incremental() %}
    select {% for name in ['amount', 'total', 'ratio', 'is_valid'] %}
      cast({{ "'" ~ var(name) ~ "'" if var(name, none) else 'null' }} as varchar) as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
    {% else %}
    select 0::decimal(30, 2) as amount, 0::bigint as total, 0::double as ratio, false as is_valid
    {% endif %}
steps:
  - run: run
  - run: >-
      run --vars '{amount: "1234567890123456789012.500", total: "9007199254740993.0", ratio: "0.10", is_valid: "TRUE"}'
  - run: >-
      run --vars '{amount: "-.5", total: "+1e3", ratio: "25E-1"}'
  - {run: "run --vars '{amount: \"1.005\"}'", exit: 1, contains: [amount, '1.005']}
  - {run: "run --vars '{amount: \"1.5000000000000000000000000000000000000000001\"}'", exit: 1, contains: [amount]}
  - {run: "run --vars '{total: \"2.5\"}'", exit: 1, contains: [total]}
  - {run: "run --vars '{total: \"1e-3\"}'", exit: 1, contains: [total]}
  - {run: "run --vars '{total: \"007\"}'", exit: 1, contains: [total]}
  - {run: "run --vars '{total: \".\"}'", exit: 1, contains: [total]}
  - {run: "run --vars '{ratio: \"9007199254740993\"}'", exit: 1, contains: [ratio]}
  - {run: "run --vars '{is_valid: maybe}'", exit: 1, contains: [is_valid]}
  - query: select amount, total, ratio, is_valid from readings where total > 0 order by total
    rows: [['-0.50', 1000, 2.5, null], ['1234567890123456789012.50', 9007199254740993, 0.1, true]]
