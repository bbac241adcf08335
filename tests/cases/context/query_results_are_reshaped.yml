about: Query results can be pivoted, normalized and denormalized as agate's tables can.
dbt: same
files:
  macros/probe.sql: |
    {% macro show(label, table) %}
      {% do print(label ~ table.column_names ~ table.rows | map('join', ' ') | join(' / ')) %}
    {% endmacro %}
    {% macro probe() %}
      {% set sales = run_query("select * from (values ('north', 'tea', 2.5), ('south', 'jam', 3.5),
        ('north', 'oil', 4.5), ('north', 'tea', 5.5)) t(shop, item, price)") %}
      {% do show('counted', sales.pivot(['shop', 'item'])) %}
      {% do show('crossed', sales.pivot('shop', 'item')) %}
      {% do show('across', sales.pivot(pivot='shop')) %}
      {% do show('tall', sales.limit(1).normalize('price', ['shop', 'item'])) %}
      {% do show('wide', sales.denormalize('shop', 'item', 'price')) %}
      {% do show('gaps', sales.denormalize('shop', 'item', 'price', default_value=none)) %}
    {% endmacro %}
steps:
  - run: run-operation probe
    contains:
      - "counted('shop', 'item', 'Count')north tea 2 / north oil 1 / south jam 1"
      - "crossed('shop', 'tea', 'oil', 'jam')north 2 1 0 / south 0 0 1"
      - "across('north', 'south')3 1"
      - "tall('price', 'property', 'value')2.5 shop north / 2.5 item tea"
      - "wide('shop', 'tea', 'jam', 'oil')north 5.5 0 4.5 / south 0 3.5 0"
      - "gaps('shop', 'tea', 'jam', 'oil')north 5.5 None 4.5 / south None 3.5 None"
