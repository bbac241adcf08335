sources:
  - name: raw
    tables:
      - name: customers
      - name: orders

models:
  - name: orders
    columns:
      - name: id
        data_tests: [unique, not_null]
