about: A query's result has agate's rows, columns, cell types and methods, and a stored result can be loaded once.
dbt: same
files:
  macros/probe.sql: |
    {% macro probe() %}
      {% set t = run_query("select * from (values (2, 'b', 1.5::double, date '2024-01-02', [1], true), (1, null, 2.25, null, [2], false), (2, 'a', null, null, [], null)) t(n, word, size, day, parts, flag)") %}
      {% do print('names ' ~ t.column_names) %}
      {% do print('first ' ~ t.rows[0].values()) %}
      {% do print('by key ' ~ [t[0].word, t[0]['word'], t[-1][1], t[0].get('absent', 7), t | length, t.rows[1:] | length]) %}
      {% do print('as dict ' ~ t.select(['word', 'n']).rows[0].dict().items() | list) %}
      {% do print('column ' ~ [t.columns['n'].values(), t.columns[1].name, t.columns.word.values_without_nulls(), t.columns[0].values_sorted(), t.columns | map(attribute='name') | first]) %}
      {% do print('sorted ' ~ t.order_by('word').columns.word.values() ~ t.distinct('n').limit(1).exclude('n').column_names[0]) %}
      {% do print('groups ' ~ t.group_by('n').keys() ~ t.group_by('n')[0] | length) %}
      {% do print('repeated ' ~ run_query('select 1 as a, 2 as a').column_names) %}
      {% do print('no rows ' ~ ['yes' if run_query('select 1 where false') else 'no', run_query('select 1 as a where false').columns[0].values()]) %}
      {% for n, word in t.select(['n', 'word']).limit(1) %}{% do print('unpacked ' ~ n ~ word) %}{% endfor %}
      {% do t.select(['word', 'size']).print_table() %}
      {% do t.select(['n', 'word']).to_csv('out/rows.csv') %}
      {% call statement('one', fetch_result=true) %}select 4 as n{% endcall %}
      {% do print('data ' ~ load_result('one').data ~ load_result('never')) %}
      {% do load_result('one') %}
    {% endmacro %}
steps:
  - run: run-operation probe
    exit: 1
    contains:
      - "names ('n', 'word', 'size', 'day', 'parts', 'flag')"
      - "first (2, 'b', Decimal('1.5'), datetime.date(2024, 1, 2), '[1]', True)"
      - "by key ['b', 'b', 'a', 7, 3, 2]"
      - "as dict [('word', 'b'), ('n', 2)]"
      - "column [(2, 1, 2), 'word', ('b', 'a'), [1, 2, 2], 'n']"
      - "sorted ('a', 'b', None)word"
      - "groups (2, 1)2"
      - "repeated ('a', 'a_2')"
      - "no rows ['no', ()]"
      - unpacked 2b
      - "| word | size | | ---- | ---- | | b | 1.50 | | | 2.25 | | a | |"
      - "data [(4,)]None"
      - already been loaded
  - file: out/rows.csv
    contains: ["n,word 2,b 1, 2,a"]
