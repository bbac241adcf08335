version: 2

sources:
  - name: tpch
    schema: raw
    config:
      loaded_at_field: _loaded_at
    tables:
      # Each day adds a file, and `drumlin load` takes each file once.
      - name: orders
        config:
          meta:
            load: {files: 'landing/orders/**/*.parquet'}
      - name: lineitem
        config:
          meta:
            load: {files: 'landing/lineitem/**/*.parquet'}

      # One extract, overwritten each day, whose new rows replace its old ones.
      - name: customer
        config:
          meta:
            load: {files: 'landing/customer.parquet', mode: replace}

      # Delivered once.
      - name: nation
        config:
          meta:
            load: {files: 'landing/nation.parquet'}
      - name: part
        config:
          meta:
            load: {files: 'landing/part.parquet'}
      - name: region
        config:
          meta:
            load: {files: 'landing/region.parquet'}
      - name: supplier
        config:
          meta:
            load: {files: 'landing/supplier.parquet'}
