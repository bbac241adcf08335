about: The output reports why a column of numbers or dates is text or wider, what was excluded, and what a float only approximates.
dbt: Reports nothing, or fails to load the file.
files:
  seeds/properties.yml: "seeds: [{name: ports, config: {column_types: {latitude: float}}}]"
  seeds/ports.csv: |
    name,code,fee,opened,tag,latitude,berths
    Alder Bay,007,"1,234.5",01/02/2024,3000000000,19.5755431,4
    ,,,,,,
    Fen Reach,12,3,02/02/2024,1,1.5,n/a
    Total,,,,,,4
steps:
  - run: seed
    contains:
      - "code stays text: '007' has a leading zero"
      - "fee stays text: '1,234.5'"
      - "opened stays text: '01/02/2024'"
      - "berths stays text: 'n/a'"
      - tag is BIGINT
      - holds 19.5755431 only approximately
      - left out 1 empty row
      - starts with 'Total'
    excludes: [name stays]
  - query: select count(*) from ports
    rows: [[3]]
