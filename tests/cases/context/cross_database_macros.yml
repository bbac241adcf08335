about: The dbt.* macros give dbt-duckdb's values and types.
dbt: same
files:
  models/shown.sql: |
    {% set day = "date '2024-01-31'" %}
    {% set probes = {
      'add_month': dbt.dateadd('month', 1, day),
      'add_quarter': dbt.dateadd('QUARTER', '1 - 2', day),
      'add_week': dbt.dateadd('week', 2, day),
      'any_value': '(select ' ~ dbt.any_value('n') ~ ' from range(1) t(n))',
      'array': dbt.array_concat(dbt.array_append(dbt.array_construct([1, 2]), 3), dbt.array_construct([])),
      'bool_or': '(select ' ~ dbt.bool_or('n > 0') ~ ' from range(2) t(n))',
      'bool_text': dbt.cast_bool_to_text('1 = 1'),
      'cast': dbt.cast('1.5', dbt.type_numeric()),
      'concat': dbt.concat([dbt.string_literal(dbt.escape_single_quotes("o'")), "'clock'"]),
      'date': dbt.date(2024, 2, 29),
      'diff_month': dbt.datediff(day, "'2024-02-01'", 'month'),
      'hash': dbt.hash(1),
      'last_day': dbt.last_day(day, 'quarter'),
      'length': dbt.length("'fjörd'"),
      'listagg': '(select ' ~ dbt.listagg('n', "'-'", 'order by n desc') ~ ' from range(4) t(n))',
      'listagg_limit': '(select ' ~ dbt.listagg('n', order_by_clause='order by n desc', limit_num=2) ~ ' from range(4) t(n))',
      'position': dbt.position("'b'", "'abc'"),
      'replace': dbt.replace("'aba'", "'a'", "'c'"),
      'right': dbt.right("'abc'", 2),
      'safe_cast': dbt.safe_cast("'x'", dbt.type_int()),
      'split_last': dbt.split_part("'a|b'", "'|'", -1),
      'split_past_end': dbt.split_part("'a|b'", "'|'", 3),
      'trunc': 'cast(' ~ dbt.date_trunc('month', day) ~ ' as date)',
      'types': dbt.string_literal([dbt.type_string(), dbt.type_timestamp(), dbt.type_float(), dbt.type_bigint(), dbt.type_boolean()] | join(' ')),
    } %}
    {% for label, probe in probes.items() %}
    {{ 'union all' if not loop.first }} select '{{ label }}' as label, ({{ probe }})::text as shown, typeof({{ probe }}) as type
    {% endfor %}
  models/weeks.sql: |
    select a, b, {{ dbt.datediff('a', 'b', 'week') }} as weeks
    from range(date '2023-12-25', date '2024-01-20', interval 17 hour) x(a), range(date '2023-12-25', date '2024-01-20', interval 1 day) y(b)
  models/spine.sql: "{{ dbt.date_spine('day', dbt.date(2024, 2, 27), dbt.date(2024, 3, 1)) }}"
  models/series.sql: select * from ({{ dbt.default__generate_series(5) }}) {{ dbt.except() }} select * from ({{ dbt.generate_series(3) }})
steps:
  - run: run
  - query: select * from shown order by 1
    rows:
      - [add_month, '2024-02-29 00:00:00', TIMESTAMP]
      - [add_quarter, '2023-10-31 00:00:00', TIMESTAMP]
      - [add_week, '2024-02-14 00:00:00', TIMESTAMP]
      - [any_value, 0, BIGINT]
      - [array, '[1, 2, 3]', 'INTEGER[]']
      - [bool_or, true, BOOLEAN]
      - [bool_text, true, VARCHAR]
      - [cast, '1.500000', 'DECIMAL(28,6)']
      - [concat, "o'clock", VARCHAR]
      - [date, '2024-02-29', DATE]
      - [diff_month, 1, BIGINT]
      - [hash, c4ca4238a0b923820dcc509a6f75849b, VARCHAR]
      - [last_day, '2024-03-31', DATE]
      - [length, 5, BIGINT]
      - [listagg, 3-2-1-0, VARCHAR]
      - [listagg_limit, '3,2', VARCHAR]
      - [position, 2, BIGINT]
      - [replace, cbc, VARCHAR]
      - [right, bc, VARCHAR]
      - [safe_cast, null, INTEGER]
      - [split_last, b, VARCHAR]
      - [split_past_end, null, VARCHAR]
      - [trunc, '2024-01-01', DATE]
      - [types, TEXT timestamp float bigint boolean, VARCHAR]
  - query: |
      select count(*), any_value(typeof(weeks)) from weeks
      where weeks = (b::date - date '2023-12-24') // 7 - (a::date - date '2023-12-24') // 7 - (a > b and dayname(a) = dayname(b))::int
    rows: [[962, BIGINT]]
  - query: select date_day from spine order by 1
    rows: [['2024-02-27 00:00:00'], ['2024-02-28 00:00:00'], ['2024-02-29 00:00:00']]
  - query: select generated_number::int from series order by 1
    rows: [[4], [5]]
