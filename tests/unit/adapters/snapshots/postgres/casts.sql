-- boolean as text
cast(x as text)

-- boolean from text
cast(x as boolean)

-- boolean to boolean: exact cast, try cast
cast(cast(x as text) as boolean)
(case when pg_temp.drumlin_accepts(cast(x as text), 'boolean') then cast(cast(x as text) as boolean) end)

-- boolean to integer: exact cast, try cast
cast(cast(x as integer) as integer)
(case when pg_temp.drumlin_accepts(cast(trim_scale(cast(cast(x as integer) as numeric)) as text), 'integer') then cast(cast(x as integer) as integer) end)

-- boolean to numeric(18,2): exact cast, try cast
cast(cast(x as integer) as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(cast(x as integer) as text), 'numeric(18,2)') then case when cast(cast(x as integer) as numeric(18,2)) = cast(cast(cast(x as integer) as text) as numeric) then cast(cast(x as integer) as numeric(18,2)) end end)

-- boolean to double precision: exact cast, try cast
cast(cast(x as integer) as double precision)
(case when pg_temp.drumlin_accepts(cast(cast(x as integer) as text), 'double precision') then cast(cast(x as integer) as double precision) end)

-- boolean to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- boolean to date: exact cast, try cast
cast(cast(x as text) as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(cast(x as text) as date) end)

-- boolean to timestamp with time zone: exact cast, try cast
cast(cast(x as text) as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(cast(x as text) as timestamp with time zone) end)

-- boolean to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)

-- integer as text
cast(x as text)

-- integer from text
cast(x as integer)

-- integer to boolean: exact cast, try cast
(x <> 0)
(case when pg_temp.drumlin_accepts(cast(trim_scale(cast(x as numeric)) as text), 'boolean') then cast(cast(trim_scale(cast(x as numeric)) as text) as boolean) end)

-- integer to integer: exact cast, try cast
cast(x as integer)
(case when pg_temp.drumlin_accepts(cast(trim_scale(cast(x as numeric)) as text), 'integer') then cast(x as integer) end)

-- integer to numeric(18,2): exact cast, try cast
cast(x as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(x as text), 'numeric(18,2)') then case when cast(x as numeric(18,2)) = cast(cast(x as text) as numeric) then cast(x as numeric(18,2)) end end)

-- integer to double precision: exact cast, try cast
cast(x as double precision)
(case when pg_temp.drumlin_accepts(cast(x as text), 'double precision') then cast(x as double precision) end)

-- integer to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- integer to date: exact cast, try cast
cast(cast(x as text) as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(cast(x as text) as date) end)

-- integer to timestamp with time zone: exact cast, try cast
cast(cast(x as text) as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(cast(x as text) as timestamp with time zone) end)

-- integer to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)

-- numeric(18,2) as text
cast(x as text)

-- numeric(18,2) from text
cast(x as numeric(18,2))

-- numeric(18,2) to boolean: exact cast, try cast
(x <> 0)
(case when pg_temp.drumlin_accepts(cast(trim_scale(cast(x as numeric)) as text), 'boolean') then cast(cast(trim_scale(cast(x as numeric)) as text) as boolean) end)

-- numeric(18,2) to integer: exact cast, try cast
cast(x as integer)
(case when pg_temp.drumlin_accepts(cast(trim_scale(cast(x as numeric)) as text), 'integer') then cast(x as integer) end)

-- numeric(18,2) to numeric(18,2): exact cast, try cast
cast(x as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(x as text), 'numeric(18,2)') then case when cast(x as numeric(18,2)) = cast(cast(x as text) as numeric) then cast(x as numeric(18,2)) end end)

-- numeric(18,2) to double precision: exact cast, try cast
cast(x as double precision)
(case when pg_temp.drumlin_accepts(cast(x as text), 'double precision') then cast(x as double precision) end)

-- numeric(18,2) to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- numeric(18,2) to date: exact cast, try cast
cast(cast(x as text) as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(cast(x as text) as date) end)

-- numeric(18,2) to timestamp with time zone: exact cast, try cast
cast(cast(x as text) as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(cast(x as text) as timestamp with time zone) end)

-- numeric(18,2) to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)

-- double precision as text
cast(x as text)

-- double precision from text
cast(x as double precision)

-- double precision to boolean: exact cast, try cast
(x <> 0)
(case when pg_temp.drumlin_accepts(cast(trim_scale(cast(cast(cast(x as double precision) as text) as numeric)) as text), 'boolean') then cast(cast(trim_scale(cast(cast(cast(x as double precision) as text) as numeric)) as text) as boolean) end)

-- double precision to integer: exact cast, try cast
cast(x as integer)
(case when pg_temp.drumlin_accepts(cast(trim_scale(cast(cast(cast(x as double precision) as text) as numeric)) as text), 'integer') then cast(x as integer) end)

-- double precision to numeric(18,2): exact cast, try cast
cast(cast(x as text) as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(x as text), 'numeric(18,2)') then case when cast(cast(x as text) as numeric(18,2)) = cast(cast(x as text) as numeric) then cast(cast(x as text) as numeric(18,2)) end end)

-- double precision to double precision: exact cast, try cast
cast(x as double precision)
(case when pg_temp.drumlin_accepts(cast(x as text), 'double precision') then cast(x as double precision) end)

-- double precision to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- double precision to date: exact cast, try cast
cast(cast(x as text) as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(cast(x as text) as date) end)

-- double precision to timestamp with time zone: exact cast, try cast
cast(cast(x as text) as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(cast(x as text) as timestamp with time zone) end)

-- double precision to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)

-- text as text
cast(x as text)

-- text from text
cast(x as text)

-- text to boolean: exact cast, try cast
cast(cast(x as text) as boolean)
(case when pg_temp.drumlin_accepts(cast(x as text), 'boolean') then cast(cast(x as text) as boolean) end)

-- text to integer: exact cast, try cast
cast(cast(cast(x as text) as numeric) as integer)
(case when pg_temp.drumlin_accepts(cast(x as text), 'integer') then cast(cast(x as text) as integer) when pg_temp.drumlin_accepts(cast(x as text), 'numeric') then (case when pg_temp.drumlin_accepts(cast(trim_scale(cast(cast(cast(x as text) as numeric) as numeric)) as text), 'integer') then cast(cast(cast(x as text) as numeric) as integer) end) end)

-- text to numeric(18,2): exact cast, try cast
cast(cast(x as text) as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(x as text), 'numeric(18,2)') then case when cast(cast(x as text) as numeric(18,2)) = cast(cast(x as text) as numeric) then cast(cast(x as text) as numeric(18,2)) end end)

-- text to double precision: exact cast, try cast
cast(cast(x as text) as double precision)
(case when pg_temp.drumlin_accepts(cast(x as text), 'double precision') then cast(cast(x as text) as double precision) end)

-- text to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- text to date: exact cast, try cast
cast(cast(x as text) as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(cast(x as text) as date) end)

-- text to timestamp with time zone: exact cast, try cast
cast(cast(x as text) as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(cast(x as text) as timestamp with time zone) end)

-- text to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)

-- date as text
cast(x as text)

-- date from text
cast(x as date)

-- date to boolean: exact cast, try cast
cast(cast(x as text) as boolean)
(case when pg_temp.drumlin_accepts(cast(x as text), 'boolean') then cast(cast(x as text) as boolean) end)

-- date to integer: exact cast, try cast
cast(cast(x as text) as integer)
(case when pg_temp.drumlin_accepts(cast(x as text), 'integer') then cast(cast(x as text) as integer) end)

-- date to numeric(18,2): exact cast, try cast
cast(cast(x as text) as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(x as text), 'numeric(18,2)') then case when cast(cast(x as text) as numeric(18,2)) = cast(cast(x as text) as numeric) then cast(cast(x as text) as numeric(18,2)) end end)

-- date to double precision: exact cast, try cast
cast(cast(x as text) as double precision)
(case when pg_temp.drumlin_accepts(cast(x as text), 'double precision') then cast(cast(x as text) as double precision) end)

-- date to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- date to date: exact cast, try cast
cast(x as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(x as date) end)

-- date to timestamp with time zone: exact cast, try cast
cast(x as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(x as timestamp with time zone) end)

-- date to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)

-- timestamp with time zone as text
cast(x as text)

-- timestamp with time zone from text
cast(x as timestamp with time zone)

-- timestamp with time zone to boolean: exact cast, try cast
cast(cast(x as text) as boolean)
(case when pg_temp.drumlin_accepts(cast(x as text), 'boolean') then cast(cast(x as text) as boolean) end)

-- timestamp with time zone to integer: exact cast, try cast
cast(cast(x as text) as integer)
(case when pg_temp.drumlin_accepts(cast(x as text), 'integer') then cast(cast(x as text) as integer) end)

-- timestamp with time zone to numeric(18,2): exact cast, try cast
cast(cast(x as text) as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(x as text), 'numeric(18,2)') then case when cast(cast(x as text) as numeric(18,2)) = cast(cast(x as text) as numeric) then cast(cast(x as text) as numeric(18,2)) end end)

-- timestamp with time zone to double precision: exact cast, try cast
cast(cast(x as text) as double precision)
(case when pg_temp.drumlin_accepts(cast(x as text), 'double precision') then cast(cast(x as text) as double precision) end)

-- timestamp with time zone to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- timestamp with time zone to date: exact cast, try cast
cast(x as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(x as date) end)

-- timestamp with time zone to timestamp with time zone: exact cast, try cast
cast(x as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(x as timestamp with time zone) end)

-- timestamp with time zone to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)

-- jsonb as text
cast(x as text)

-- jsonb from text
cast(x as jsonb)

-- jsonb to boolean: exact cast, try cast
cast(cast(x as text) as boolean)
(case when pg_temp.drumlin_accepts(cast(x as text), 'boolean') then cast(cast(x as text) as boolean) end)

-- jsonb to integer: exact cast, try cast
cast(cast(x as text) as integer)
(case when pg_temp.drumlin_accepts(cast(x as text), 'integer') then cast(cast(x as text) as integer) end)

-- jsonb to numeric(18,2): exact cast, try cast
cast(cast(x as text) as numeric(18,2))
(case when pg_temp.drumlin_accepts(cast(x as text), 'numeric(18,2)') then case when cast(cast(x as text) as numeric(18,2)) = cast(cast(x as text) as numeric) then cast(cast(x as text) as numeric(18,2)) end end)

-- jsonb to double precision: exact cast, try cast
cast(cast(x as text) as double precision)
(case when pg_temp.drumlin_accepts(cast(x as text), 'double precision') then cast(cast(x as text) as double precision) end)

-- jsonb to text: exact cast, try cast
cast(cast(x as text) as text)
(case when pg_temp.drumlin_accepts(cast(x as text), 'text') then cast(cast(x as text) as text) end)

-- jsonb to date: exact cast, try cast
cast(cast(x as text) as date)
(case when pg_temp.drumlin_accepts(cast(x as text), 'date') then cast(cast(x as text) as date) end)

-- jsonb to timestamp with time zone: exact cast, try cast
cast(cast(x as text) as timestamp with time zone)
(case when pg_temp.drumlin_accepts(cast(x as text), 'timestamp with time zone') then cast(cast(x as text) as timestamp with time zone) end)

-- jsonb to jsonb: exact cast, try cast
cast(cast(x as text) as jsonb)
(case when pg_temp.drumlin_accepts(cast(x as text), 'jsonb') then cast(cast(x as text) as jsonb) end)
