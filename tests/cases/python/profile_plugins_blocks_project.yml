about: A profile with plugins gets a warning, and a model that uses no plugin builds.
dbt: same
files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: warehouse.duckdb, module_paths: [lib], plugins: [{module: noop_plugin}]}
  lib/noop_plugin.py: |
    from dbt.adapters.duckdb.plugins import BasePlugin

    class Plugin(BasePlugin):
        pass
  models/orders.sql: |
    select 1 as id
steps:
- run: run
  contains: [plugins]
- query: select id from orders
  rows:
  - - 1
