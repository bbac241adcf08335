-- quoted relation
"db"."main"."My ""Orders"""

-- unquoted relation
db.main.orders

-- temporary relation
"temp"."main"."My ""Orders""__tmp"

-- long name with a suffix
nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn__backup

-- column list
t."id", t."a""b", t."tags"

-- folded identifier
OrderId

-- literal
''

-- literal
'it''s'

-- literal
'a\b'

-- literal
'two
lines'

-- literal
'"é" $$ %s'

-- timestamp
cast('2024-02-29 00:00:00' as timestamp)

-- UTC as zoned
cast(cast(x as varchar) || '+00:00' as timestamptz)

-- null-safe equality
a is not distinct from b

-- 33 packed values
v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v

-- binary collation
((x) collate "C")

-- regex match
regexp_matches(x, '^\d''$')

-- row identity
encode(cast(row("id", "a""b", "tags") as varchar))

-- collation probe
select 1 from (select 1) left join "db"."main"."My ""Orders""" on false where (not ((case when false then cast("a""b" as varchar) else 'a' end) > 'B' and (case when false then cast("a""b" as varchar) else 'é' end) <> 'é')) or (true)

-- row count
select count(*) from "db"."main"."My ""Orders"""
