about: Results, their nodes and timings have to_dict(), a freshness result has its times, and ref.config holds the packages and variables.
dbt: same
files:
  dbt_project.yml: |
    name: shop
    version: 1.2.3
    profile: shop
    flags: {source_freshness_run_project_hooks: true}
    vars: {region: north}
    on-run-end: "{{ report(results) }}"
  models/orders.sql: select timestamp '2024-01-02 03:04:05' as placed_at
  models/sources.yml: |
    sources:
      - name: raw
        schema: main
        config: {loaded_at_field: placed_at, freshness: {warn_after: {count: 1, period: day}}}
        tables: [{name: orders}]
  macros/report.sql: |
    {% macro report(results) %}
      {% for result in results if execute %}
        {% set node = result.node %}
        {% do print('node ' ~ [node.to_dict().name, node['name'], node.identifier, node.config.to_dict().enabled, node.config.get('absent', 7)]) %}
        {% set phase = result.timing | last %}
        {% do print('timing ' ~ [phase.name, phase.to_dict().started_at is string, phase.started_at.year > 2000]) %}
        {% if result.age is defined %}
          {% do print('loaded ' ~ [result.max_loaded_at.day, result.to_dict().max_loaded_at[:19], result.age > 86400]) %}
        {% endif %}
        {% set settings = builtins.ref.config %}
        {% do print('settings ' ~ [settings.project_name, settings.dependencies['shop'].version, settings.vars.to_dict(), settings.model_paths]) %}
      {% endfor %}
    {% endmacro %}
steps:
  - run: run
    contains:
      - "node ['orders', 'orders', 'orders', True, 7]"
      - "timing ['execute', True, True]"
      - "settings ['shop', '1.2.3', {'region': 'north'}, ['models']]"
  - run: source freshness
    contains: ["loaded [2, '2024-01-02T03:04:05', True]"]
