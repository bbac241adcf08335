about: Query results can be joined, merged and searched as agate's tables can.
dbt: same
files:
  macros/probe.sql: |
    {% macro is_late(row) %}{{ return(row.id > 1) }}{% endmacro %}
    {% macro show(label, table) %}{% do print(label ~ table.column_names ~ table.rows | map('list') | list) %}{% endmacro %}
    {% macro probe() %}
      {% set orders = run_query("select * from (values (1, 'a'), (2, 'b')) t(id, note)") %}
      {% set items = run_query("select * from (values (2, 'x', 5), (2, 'y', 6)) t(id, note, n)") %}
      {% do show('left', orders.join(items, 'id')) %}
      {% do show('inner', orders.join(items.select(['n', 'id']), ['id'], inner=true)) %}
      {% do show('merged', orders.merge([orders, items.limit(1)])) %}
      {% do print('found ' ~ orders.find(is_late).note ~ orders.limit(1).find(is_late)) %}
    {% endmacro %}
steps:
  - run: run-operation probe
    contains:
      - "left('id', 'note', 'note2', 'n')[[1, 'a', None, None], [2, 'b', 'x', 5], [2, 'b', 'y', 6]]"
      - "inner('id', 'note', 'n')[[2, 'b', 5], [2, 'b', 6]]"
      - "merged('id', 'note', 'n')[[1, 'a', None], [2, 'b', None], [2, 'x', 5]]"
      - found bNone
