-- BOOLEAN as text
cast(x as varchar)

-- BOOLEAN from text
cast(x as BOOLEAN)

-- BOOLEAN to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
cast(x as BOOLEAN)

-- BOOLEAN to NUMBER(38,0): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(38,0))
try_cast(cast(x as varchar) as NUMBER(38,0))

-- BOOLEAN to NUMBER(18,2): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(18,2))
try_cast(cast(x as varchar) as NUMBER(18,2))

-- BOOLEAN to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
try_cast(cast(x as varchar) as FLOAT)

-- BOOLEAN to VARCHAR(16777216): exact cast, try cast (ALTER cannot)
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- BOOLEAN to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
try_cast(cast(x as varchar) as DATE)

-- BOOLEAN to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
try_cast(cast(x as varchar) as TIMESTAMP_TZ(9))

-- BOOLEAN to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)

-- NUMBER(38,0) as text
cast(x as varchar)

-- NUMBER(38,0) from text
cast(x as NUMBER(38,0))

-- NUMBER(38,0) to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
try_cast(cast(x as varchar) as BOOLEAN)

-- NUMBER(38,0) to NUMBER(38,0): exact cast, try cast
cast(x as NUMBER(38,0))
case when abs(round(x, 0)) < 1e38 then cast(x as NUMBER(38,0)) end

-- NUMBER(38,0) to NUMBER(18,2): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(18,2))
case when abs(round(x, 2)) < 1e16 then cast(x as NUMBER(18,2)) end

-- NUMBER(38,0) to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
cast(x as FLOAT)

-- NUMBER(38,0) to VARCHAR(16777216): exact cast, try cast (ALTER cannot)
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- NUMBER(38,0) to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
try_cast(cast(x as varchar) as DATE)

-- NUMBER(38,0) to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
try_cast(cast(x as varchar) as TIMESTAMP_TZ(9))

-- NUMBER(38,0) to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)

-- NUMBER(18,2) as text
cast(x as varchar)

-- NUMBER(18,2) from text
cast(x as NUMBER(18,2))

-- NUMBER(18,2) to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
try_cast(cast(x as varchar) as BOOLEAN)

-- NUMBER(18,2) to NUMBER(38,0): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(38,0))
case when abs(round(x, 0)) < 1e38 then cast(x as NUMBER(38,0)) end

-- NUMBER(18,2) to NUMBER(18,2): exact cast, try cast
cast(x as NUMBER(18,2))
case when abs(round(x, 2)) < 1e16 then cast(x as NUMBER(18,2)) end

-- NUMBER(18,2) to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
cast(x as FLOAT)

-- NUMBER(18,2) to VARCHAR(16777216): exact cast, try cast (ALTER cannot)
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- NUMBER(18,2) to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
try_cast(cast(x as varchar) as DATE)

-- NUMBER(18,2) to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
try_cast(cast(x as varchar) as TIMESTAMP_TZ(9))

-- NUMBER(18,2) to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)

-- FLOAT as text
cast(x as varchar)

-- FLOAT from text
cast(x as FLOAT)

-- FLOAT to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
try_cast(cast(x as varchar) as BOOLEAN)

-- FLOAT to NUMBER(38,0): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(38,0))
case when abs(round(x, 0)) < 1e38 then cast(x as NUMBER(38,0)) end

-- FLOAT to NUMBER(18,2): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(18,2))
case when abs(round(x, 2)) < 1e16 then cast(x as NUMBER(18,2)) end

-- FLOAT to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
cast(x as FLOAT)

-- FLOAT to VARCHAR(16777216): exact cast, try cast (ALTER cannot)
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- FLOAT to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
try_cast(cast(x as varchar) as DATE)

-- FLOAT to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
try_cast(cast(x as varchar) as TIMESTAMP_TZ(9))

-- FLOAT to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)

-- VARCHAR(16777216) as text
cast(x as varchar)

-- VARCHAR(16777216) from text
cast(x as VARCHAR(16777216))

-- VARCHAR(16777216) to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
try_cast(cast(x as varchar) as BOOLEAN)

-- VARCHAR(16777216) to NUMBER(38,0): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(38,0))
try_cast(cast(x as varchar) as NUMBER(38,0))

-- VARCHAR(16777216) to NUMBER(18,2): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(18,2))
try_cast(cast(x as varchar) as NUMBER(18,2))

-- VARCHAR(16777216) to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
try_cast(cast(x as varchar) as FLOAT)

-- VARCHAR(16777216) to VARCHAR(16777216): exact cast, try cast
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- VARCHAR(16777216) to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
try_cast(cast(x as varchar) as DATE)

-- VARCHAR(16777216) to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
try_cast(cast(x as varchar) as TIMESTAMP_TZ(9))

-- VARCHAR(16777216) to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)

-- DATE as text
to_char(x, 'YYYY-MM-DD')

-- DATE from text
cast(to_date(x, 'AUTO') as DATE)

-- DATE to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
try_cast(cast(x as varchar) as BOOLEAN)

-- DATE to NUMBER(38,0): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(38,0))
try_cast(cast(x as varchar) as NUMBER(38,0))

-- DATE to NUMBER(18,2): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(18,2))
try_cast(cast(x as varchar) as NUMBER(18,2))

-- DATE to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
try_cast(cast(x as varchar) as FLOAT)

-- DATE to VARCHAR(16777216): exact cast, try cast (ALTER cannot)
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- DATE to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
cast(x as DATE)

-- DATE to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
cast(x as TIMESTAMP_TZ(9))

-- DATE to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)

-- TIMESTAMP_TZ(9) as text
to_char(x, 'YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM')

-- TIMESTAMP_TZ(9) from text
cast(to_timestamp_tz(x, 'AUTO') as TIMESTAMP_TZ(9))

-- TIMESTAMP_TZ(9) to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
try_cast(cast(x as varchar) as BOOLEAN)

-- TIMESTAMP_TZ(9) to NUMBER(38,0): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(38,0))
try_cast(cast(x as varchar) as NUMBER(38,0))

-- TIMESTAMP_TZ(9) to NUMBER(18,2): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(18,2))
try_cast(cast(x as varchar) as NUMBER(18,2))

-- TIMESTAMP_TZ(9) to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
try_cast(cast(x as varchar) as FLOAT)

-- TIMESTAMP_TZ(9) to VARCHAR(16777216): exact cast, try cast (ALTER cannot)
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- TIMESTAMP_TZ(9) to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
cast(x as DATE)

-- TIMESTAMP_TZ(9) to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
cast(x as TIMESTAMP_TZ(9))

-- TIMESTAMP_TZ(9) to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)

-- VARIANT as text
to_json(cast(x as variant))

-- VARIANT from text
to_variant(cast(parse_json(x) as VARIANT))

-- VARIANT to BOOLEAN: exact cast, try cast (ALTER cannot)
cast(x as BOOLEAN)
try_cast(cast(x as varchar) as BOOLEAN)

-- VARIANT to NUMBER(38,0): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(38,0))
try_cast(cast(x as varchar) as NUMBER(38,0))

-- VARIANT to NUMBER(18,2): exact cast, try cast (ALTER cannot)
cast(x as NUMBER(18,2))
try_cast(cast(x as varchar) as NUMBER(18,2))

-- VARIANT to FLOAT: exact cast, try cast (ALTER cannot)
cast(x as FLOAT)
try_cast(cast(x as varchar) as FLOAT)

-- VARIANT to VARCHAR(16777216): exact cast, try cast (ALTER cannot)
cast(x as VARCHAR(16777216))
case when length(cast(x as varchar)) <= 16777216 then cast(x as varchar) end

-- VARIANT to DATE: exact cast, try cast (ALTER cannot)
cast(x as DATE)
try_cast(cast(x as varchar) as DATE)

-- VARIANT to TIMESTAMP_TZ(9): exact cast, try cast (ALTER cannot)
cast(x as TIMESTAMP_TZ(9))
try_cast(cast(x as varchar) as TIMESTAMP_TZ(9))

-- VARIANT to VARIANT: exact cast, try cast (ALTER cannot)
to_variant(x)
to_variant(x)
