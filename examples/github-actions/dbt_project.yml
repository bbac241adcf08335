name: shop
version: "1.0.0"
profile: shop

models:
  shop:
    +materialized: view

snapshots:
  shop:
    # A plain `history` would be production's own table in every target.
    +target_schema: "{{ 'history' if target.name == 'prod' else target.schema ~ '_history' }}"
