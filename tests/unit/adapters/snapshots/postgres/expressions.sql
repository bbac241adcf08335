-- quoted relation
"db"."main"."My ""Orders"""

-- unquoted relation
db.main.orders

-- temporary relation
"pg_temp"."My ""Orders""__tmp"

-- long name with a suffix
nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn_198bfa1ba989578e

-- column list
t."id", t."a""b", t."tags"

-- folded identifier
orderid

-- literal
''

-- literal
'it''s'

-- literal
E'a\\b'

-- literal
'two
lines'

-- literal
'"é" $$ %s'

-- timestamp
cast('2024-02-29 00:00:00' as timestamp)

-- UTC as zoned
cast(cast(x as text) || '+00:00' as timestamptz)

-- null-safe equality
(array[case when true then a else b end] = array[case when false then a else b end] and ((a) is null) = ((b) is null))

-- 33 packed values
row(v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v)

-- binary collation
((x) collate "C")

-- regex match
x ~ E'^\\d''$'

-- row identity
cast(row("id", "a""b", "tags") as text) collate "C"

-- collation probe
select 1 from pg_catalog.pg_attribute join pg_catalog.pg_collation on oid = attcollation where attrelid = cast('"db"."main"."My ""Orders"""' as regclass) and attname in ('a"b', 'tags') and collname <> 'default'

-- row count
select cast(sum(pg_stat_get_xact_tuples_inserted(part) - pg_stat_get_xact_tuples_deleted(part)) as bigint) from (select cast('"db"."main"."My ""Orders"""' as regclass) as part union select relid from pg_partition_tree(cast('"db"."main"."My ""Orders"""' as regclass))) as parts

-- lookup index
do 'declare previous text := current_setting(''lock_timeout''); begin perform set_config(''lock_timeout'', ''2s'', true); create index if not exists "_drumlin_lookup_d4bea248f97bab728c13c3034f6cd3c3" on "db"."main"."My ""Orders""" ("id", "a""b", "tags"); perform set_config(''lock_timeout'', previous, true); exception when others then raise notice ''skipped: %'', sqlerrm; end'

-- oversized index entry
octet_length(cast(row("id", "a""b", "tags") as text)) > 1000

-- range index
do 'declare previous text := current_setting(''lock_timeout''); begin perform set_config(''lock_timeout'', ''2s'', true); analyze "db"."main"."My ""Orders""" ("id"); if exists (select from pg_catalog.pg_stats where attname = ''id'' and abs(correlation) > 0.5 and format(''%I.%I'', schemaname, tablename) = (select format(''%s.%I'', cast(relnamespace as regnamespace), relname) from pg_catalog.pg_class where oid = cast(''"db"."main"."My ""Orders"""'' as regclass))) then create index if not exists "_drumlin_lookup_a244db51877170e5663f12f53aeb55ac" on "db"."main"."My ""Orders""" using brin ("id"); else create index if not exists "_drumlin_lookup_a244db51877170e5663f12f53aeb55ac" on "db"."main"."My ""Orders""" using btree ("id"); end if; perform set_config(''lock_timeout'', previous, true); exception when others then raise notice ''skipped: %'', sqlerrm; end'
