tpch:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: "{{ env_var('TPCH_DATABASE') }}"
      schema: dev
      threads: 4
      config_options:
        autoinstall_known_extensions: false
