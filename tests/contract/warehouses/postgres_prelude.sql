-- The functions and the catalog through which the cases prepare and inspect their tables.
create function range(low int, high int) returns setof int
  language sql as 'select generate_series(low, high - 1)';
create function range(high int) returns setof int language sql as 'select range(0, high)';
create function year(day date) returns int return extract(year from day);
create function to_days(count int) returns interval return count * interval '1 day';
create function if(test boolean, yes text, no text) returns text
  return case when test then yes else no end;

create schema like_duckdb;
create function like_duckdb.get_type_name(type text) returns text return case type
  when 'text' then 'VARCHAR'
  when 'character varying' then 'VARCHAR'
  when 'double precision' then 'DOUBLE'
  when 'timestamp without time zone' then 'TIMESTAMP'
  when 'jsonb' then 'JSON'
  else upper(replace(type, 'numeric', 'decimal')) end;
create view like_duckdb.tables as
  select * from information_schema.tables
  where table_schema not in ('information_schema', 'pg_catalog', 'like_duckdb');
create view like_duckdb.columns as
  select table_schema, table_name, column_name, ordinal_position, is_nullable,
    like_duckdb.get_type_name(format_type(atttypid, atttypmod)) as data_type
  from like_duckdb.tables
  join information_schema.columns using (table_schema, table_name)
  join pg_attribute
    on attrelid = to_regclass(format('%I.%I', table_schema, table_name)) and attname = column_name;
create function like_duckdb.describe(relation regclass)
  returns table (column_name name, column_type text) language sql as $$
  select attname, like_duckdb.get_type_name(format_type(atttypid, atttypmod)) from pg_attribute
  where attrelid = relation and attnum > 0 and not attisdropped order by attnum $$;
