about: A batch that has the keep_latest_by column as text is ranked in the stored type, so 10 is later than 9.
dbt: Ignores the setting.
files:
  models/tiers.sql: |
    {{ config(materialized='incremental', unique_key='id', meta={'keep_latest_by': 'lsn'}) }}
    {% if is_incremental() %} select 1 as id, cast('10' as varchar) as lsn union all select 1, '9'
    {% else %} select 1 as id, cast(8 as integer) as lsn {% endif %}
steps:
  - run: run
  - run: run
  - query: select lsn from tiers
    rows: [[10]]
