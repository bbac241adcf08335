tpch:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: tpch.duckdb
      schema: dev
      threads: 4
      config_options:
        autoinstall_known_extensions: false
    snowflake_local:
      type: duckdb
      dialect: snowflake
      path: snowflake_local.duckdb
      schema: dev
      threads: 4
      config_options:
        autoinstall_known_extensions: false
    postgres:
      type: postgres
      host: "{{ env_var('PGHOST', 'localhost') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      user: "{{ env_var('PGUSER') }}"
      password: "{{ env_var('PGPASSWORD') }}"
      dbname: "{{ env_var('PGDATABASE') }}"
      schema: dev
      threads: 4
    snowflake:
      type: snowflake
      account: "{{ env_var('SNOWFLAKE_ACCOUNT') }}"
      user: "{{ env_var('SNOWFLAKE_USER') }}"
      private_key_path: "{{ env_var('SNOWFLAKE_PRIVATE_KEY_PATH') }}"
      warehouse: "{{ env_var('SNOWFLAKE_WAREHOUSE') }}"
      database: "{{ env_var('SNOWFLAKE_DATABASE') }}"
      schema: dev
      threads: 4
