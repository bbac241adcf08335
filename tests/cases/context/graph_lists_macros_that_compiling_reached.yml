about: Once a node is compiled, graph lists the macros that it called only under execute, and not those of its hooks or of other macros.
dbt: same
files:
  macros/parts.sql: |
    {% macro early() %}1{% endmacro %}
    {% macro late() %}{{ inner() }}{% endmacro %}
    {% macro inner() %}2{% endmacro %}
    {% macro hooked() %}select 3{% endmacro %}
  models/first.sql: |
    {{ config(post_hook="{{ hooked() if execute }}") }}
    select {{ late() if execute else 0 }} + {{ early() }} + {{ late() if execute else 0 }} as total
  models/second.sql: |
    select '{{ graph.nodes["model.shop.first"].depends_on.macros | join(" ") if execute }}' as macros
    from {{ ref('first') }}
  dbt_project.yml: |
    name: shop
    profile: shop
steps:
  - run: run
  - query: select macros from second
    rows: [[macro.shop.early macro.shop.late]]
