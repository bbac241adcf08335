about: Each kind of broken file is rejected with its name and its error.
dbt: Loads some of them as one column.
files:
  seeds/short.csv: "a,b,c\n1,2,3\n4,5\n"
  seeds/long.csv: "a,b\n1,2\n3,4\n5,6,7\n"
  seeds/quote.csv: "a;b\n1;\"x\n2;y\n"
  seeds/titled.csv: "Fees\nname;kind\na;b\nc;d\n"
  seeds/nothing.csv: ""
  seeds/latin.csv: !!binary YSxiCjEs6Qo=
  seeds/wide.csv: !!binary //5hACwAYgAKADEALAAyAAoA
steps:
  - run: seed
    exit: 1
    error_codes: [ambiguous_file, invalid_file]
    contains:
      - line 3 of seeds/short.csv has too few cells
      - line 4 of seeds/long.csv has too many cells
      - line 2 of seeds/quote.csv has a quote
      - line 1 of seeds/titled.csv may be a title
      - seeds/nothing.csv is empty
      - seeds/latin.csv is not UTF-8
      - seeds/wide.csv is not UTF-8
  - query: select count(*) from {user_tables}
    rows: [[0]]
