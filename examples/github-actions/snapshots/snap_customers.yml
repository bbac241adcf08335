snapshots:
  - name: snap_customers
    relation: ref('stg_customers')
    config: {unique_key: id, strategy: check, check_cols: [segment]}
