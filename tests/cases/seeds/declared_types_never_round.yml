about: A declared type takes what it holds exactly, and rejects by column what it would round or cut.
dbt: Rounds or cuts each value and exits 0.
files:
  dbt_project.yml: |
    name: shop
    version: '1.0'
    profile: shop
    seeds:
      +column_types: {fee: 'decimal(6, 2)', berth: bigint, depth: float, day: date, seen: timestamp}
  seeds/good.csv: |
    fee,berth,depth,day,seen
    1.500,007,0.1,2024-03-01 00:00:00,2024-03-01 10:00:00.5+02:00
    25e-2,1e3,NULL,,2024-03-01
  seeds/a.csv: "fee\n1.505\n"
  seeds/b.csv: "depth\n16777217\n"
  seeds/c.csv: "day\n2024-03-01 10:00:00\n"
  seeds/d.csv: "seen\n2024-03-01 10:00:00.1234567\n"
  seeds/e.csv: "berth\n15e-1\n"
steps:
  - run: seed
    exit: 1
    error_codes: [lossy_cast]
    contains: [column fee, column depth, column day, column seen, column berth]
  - query: select table_name from {user_tables}
    rows: [[good]]
  - query: select * from good
    rows: [['1.50', 7, '0.1', '2024-03-01', '2024-03-01 08:00:00.5'], ['0.25', 1000, null, null, '2024-03-01 00:00:00']]
