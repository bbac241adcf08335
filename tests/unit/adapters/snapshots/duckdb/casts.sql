-- BOOLEAN as text
cast(x as varchar)

-- BOOLEAN from text
cast(x as BOOLEAN)

-- BOOLEAN to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- BOOLEAN to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- BOOLEAN to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- BOOLEAN to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- BOOLEAN to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- BOOLEAN to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- BOOLEAN to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- BOOLEAN to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)

-- INTEGER as text
cast(x as varchar)

-- INTEGER from text
cast(x as INTEGER)

-- INTEGER to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- INTEGER to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- INTEGER to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- INTEGER to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- INTEGER to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- INTEGER to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- INTEGER to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- INTEGER to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)

-- DECIMAL(18,2) as text
cast(x as varchar)

-- DECIMAL(18,2) from text
cast(x as DECIMAL(18,2))

-- DECIMAL(18,2) to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- DECIMAL(18,2) to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- DECIMAL(18,2) to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- DECIMAL(18,2) to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- DECIMAL(18,2) to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- DECIMAL(18,2) to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- DECIMAL(18,2) to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- DECIMAL(18,2) to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)

-- DOUBLE as text
cast(x as varchar)

-- DOUBLE from text
cast(x as DOUBLE)

-- DOUBLE to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- DOUBLE to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- DOUBLE to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- DOUBLE to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- DOUBLE to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- DOUBLE to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- DOUBLE to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- DOUBLE to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)

-- VARCHAR as text
cast(x as varchar)

-- VARCHAR from text
cast(x as VARCHAR)

-- VARCHAR to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- VARCHAR to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- VARCHAR to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- VARCHAR to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- VARCHAR to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- VARCHAR to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- VARCHAR to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- VARCHAR to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)

-- DATE as text
cast(x as varchar)

-- DATE from text
cast(x as DATE)

-- DATE to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- DATE to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- DATE to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- DATE to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- DATE to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- DATE to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- DATE to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- DATE to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)

-- TIMESTAMP WITH TIME ZONE as text
cast(x as varchar)

-- TIMESTAMP WITH TIME ZONE from text
cast(x as TIMESTAMP WITH TIME ZONE)

-- TIMESTAMP WITH TIME ZONE to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- TIMESTAMP WITH TIME ZONE to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- TIMESTAMP WITH TIME ZONE to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- TIMESTAMP WITH TIME ZONE to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- TIMESTAMP WITH TIME ZONE to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- TIMESTAMP WITH TIME ZONE to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- TIMESTAMP WITH TIME ZONE to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- TIMESTAMP WITH TIME ZONE to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)

-- JSON as text
cast(x as varchar)

-- JSON from text
cast(x as JSON)

-- JSON to BOOLEAN: exact cast, try cast
cast(x as BOOLEAN)
try_cast(x as BOOLEAN)

-- JSON to INTEGER: exact cast, try cast
cast(x as INTEGER)
try_cast(x as INTEGER)

-- JSON to DECIMAL(18,2): exact cast, try cast
cast(x as DECIMAL(18,2))
try_cast(x as DECIMAL(18,2))

-- JSON to DOUBLE: exact cast, try cast
cast(x as DOUBLE)
try_cast(x as DOUBLE)

-- JSON to VARCHAR: exact cast, try cast
cast(x as VARCHAR)
try_cast(x as VARCHAR)

-- JSON to DATE: exact cast, try cast
cast(x as DATE)
try_cast(x as DATE)

-- JSON to TIMESTAMP WITH TIME ZONE: exact cast, try cast
cast(x as TIMESTAMP WITH TIME ZONE)
try_cast(x as TIMESTAMP WITH TIME ZONE)

-- JSON to JSON: exact cast, try cast
cast(x as JSON)
try_cast(x as JSON)
