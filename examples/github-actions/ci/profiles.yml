shop:
  target: pull_request
  outputs:
    pull_request:
      type: postgres
      host: "{{ env_var('PGHOST') }}"
      port: "{{ env_var('PGPORT') | as_number }}"
      dbname: "{{ env_var('PGDATABASE') }}"
      user: pull_requests
      # Only the steps that connect are given it.
      password: "{{ env_var('DBT_ENV_SECRET_PASSWORD', '') }}"
      schema: "{{ env_var('PULL_REQUEST_SCHEMA') }}"
      threads: 4

    # Says what production's tables are called. It is only parsed, so it has no way to log in.
    prod:
      type: postgres
      host: never-connected.invalid
      dbname: "{{ env_var('PGDATABASE') }}"
      user: nobody
      schema: shop
