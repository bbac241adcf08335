about: An unnamed column with values and a repeated name get the names that dbt gives; an unnamed empty column is no column.
dbt: Keeps the empty columns.
files:
  seeds/ports.csv: "\n,name,name,,\n0,Alder,Bay,,\n"
steps:
  - run: seed
  - query: select column_name from (describe ports)
    rows: [[a], [name], [name_2]]
  - query: select * from ports
    rows: [[0, Alder, Bay]]
  - run: build --empty
  - query: select count(name_2) from ports
    rows: [[0]]
