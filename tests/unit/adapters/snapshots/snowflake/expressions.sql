-- quoted relation
"db"."main"."My ""Orders"""

-- unquoted relation
db.main.orders

-- temporary relation
"db"."main"."_DRUMLIN__TMP"

-- long name with a suffix
nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn__backup

-- column list
t."id", t."a""b", t."tags"

-- folded identifier
ORDERID

-- literal
''

-- literal
'it''s'

-- literal
'a\\b'

-- literal
'two
lines'

-- literal
'"é" $$ %s'

-- timestamp
cast(to_timestamp_ntz('2024-02-29 00:00:00', 'AUTO') as TIMESTAMP_NTZ(9))

-- UTC as zoned
cast(to_timestamp_tz(to_char(x, 'YYYY-MM-DD HH24:MI:SS.FF9') || '+00:00', 'AUTO') as TIMESTAMP_TZ(9))

-- null-safe equality
a is not distinct from b

-- 33 packed values
v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v, v

-- binary collation
collate(x, '')

-- regex match
regexp_count(x, '^\\d''$') > 0

-- row identity
"id", "a""b", "tags"

-- collation probe
-- (empty)

-- row count
select count(*) from "db"."main"."My ""Orders"""
