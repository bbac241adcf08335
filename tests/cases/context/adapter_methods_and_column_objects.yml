about: Macros create, find, compare, rename and drop relations through the adapter, and make relations and columns of their own.
dbt: same
files:
  macros/probe.sql: |
    {% macro probe() %}
      {% set old = api.Relation.create(target.database, 'yard', 'old', 'table') %}
      {% set new = old.incorporate(path={'identifier': 'new'}) %}
      {% do adapter.create_schema(old) %}
      {% do run_query(create_table_as(false, old, "select 1 as id, {'x': 1, 'y z': {'w': 1.5}} as shape")) %}
      {% do run_query(create_table_as(false, new, 'select 1 as id')) %}
      {% do print('schemas ' ~ [adapter.check_schema_exists(target.database, 'yard'), adapter.check_schema_exists(target.database, 'void')]) %}
      {% set missing = adapter.get_missing_columns(old, new) %}
      {% do print('fields ' ~ missing[0].flatten() | map(attribute='name') | list ~ missing[0].fields[1].dtype) %}
      {% do alter_relation_add_remove_columns(new, [api.Column.create('note', 'integer')], []) %}
      {% do print('in query ' ~ get_columns_in_query('select * from ' ~ new)) %}
      {% do adapter.drop_relation(old) %}
      {% do adapter.rename_relation(new, new.replace_path(identifier='kept')) %}
      {% do adapter.commit() %}
      {% do print('absent ' ~ adapter.get_columns_in_relation(old)) %}
      {% set sized = api.Column.from_description('fee', 'numeric(6,2)') %}
      {% do print('columns ' ~ [sized.data_type, sized.is_numeric(), sized.literal(1), api.Column('a', 'varchar', 9).data_type, api.Column.create('a', 'string').dtype]) %}
      {% do print('names ' ~ old.without_identifier() ~ ' ' ~ old.information_schema('tables') ~ ' ' ~ make_backup_relation(old, 'view').identifier) %}
      {% do print('policies ' ~ [old.quote_policy.schema, old.include(schema=false).include_policy.schema, old.path.identifier, old == old.incorporate(), old == new]) %}
    {% endmacro %}
steps:
  - run: run-operation probe
    contains:
      - schemas [True, False]
      - "fields ['shape.x', 'shape.y z.w']STRUCT(w DECIMAL(2,1))"
      - "in query ['id', 'note']"
      - absent []
      - "columns ['numeric(6,2)', True, '1::numeric(6,2)', 'character varying(9)', 'TEXT']"
      - names "warehouse"."yard" "warehouse".INFORMATION_SCHEMA.tables old__dbt_backup
      - "policies [True, False, 'old', True, False]"
  - query: select table_schema, table_name from information_schema.tables
    rows: [[yard, kept]]
