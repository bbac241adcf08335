about: White space around a file of properties is not part of it, so the first key may be indented and text at its end has no final line break.
dbt: same
files:
  models/first.sql: select 1 as n
  models/last.sql: select 1 as n
  models/schema.yml: "\n  version: 2\nmodels:\n  - name: first\n    description: >\n      One.\n  - name: last\n    description: >\n      Two.\n\t\n"
  macros/probe.sql: |
    {% macro probe() %}
      {% do print(graph.nodes.values() | map(attribute='description') | sort | list) %}
    {% endmacro %}
steps:
  - run: run-operation probe
    contains: ["['One.\\n', 'Two.']"]
