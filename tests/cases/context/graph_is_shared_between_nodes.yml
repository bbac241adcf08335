about: What one template keeps in graph, as packages do for a cache, later ones can read; a project's ref can wrap the built-in one.
dbt: same
files:
  macros/ref.sql: "{% macro ref(name) %}{{ return(builtins.ref(name).include(database=false)) }}{% endmacro %}"
  models/early.sql: "{% do graph.setdefault('notes', []).append('tide') %} select 1 as id"
  models/later.sql: |
    select '{{ graph.get('notes') | first if execute }}' as note, '{{ ref('early') }}' as parent,
      '{{ config.get('unique_key', 'spare') }} {{ config.get('unheard_of', 'spare') }} {{ model.config.unique_key is defined }}' as settings
steps:
  - run: run
  - query: select * from later
    rows: [[tide, '"main"."early"', None spare False]]
