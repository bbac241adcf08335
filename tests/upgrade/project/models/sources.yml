sources:
  - name: raw
    tables:
      - name: orders
        config: {meta: {load: {files: 'landing/*.csv'}}}
