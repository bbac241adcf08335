about: A no-break space that YAML would read as part of a name is named, while one inside a description is text.
dbt: Misreads the structure, and reports an unrelated error or none.
files:
  models/orders.sql: select 1 as id
  models/schema.yml: "models:\n  - name: orders\n    description: 10\u00a0km\n"
steps:
  - run: parse
  - write: {models/schema.yml: "models:\n  - name: orders\n    config:\n\u00a0\u00a0\u00a0\u00a0\u00a0\u00a0materialized: table\n"}
  - run: parse
    exit: 2
    contains: [no-break space, 'schema.yml:4']
  - write: {models/schema.yml: "models:\n  - name:\u00a0orders\n"}
  - run: parse
    exit: 2
    contains: [no-break space, 'schema.yml:2']
