{# Drops pr_7 and pr_7_anything, but not pr_70. It takes no name, so it cannot be given a wrong one. #}
{% macro drop_pull_request_schemas() %}
  {% set own = target.schema | lower %}
  {% if not modules.re.fullmatch('pr_[0-9]+', own) %}
    {% do exceptions.raise_compiler_error(target.schema ~ " is not a pull request's schema") %}
  {% endif %}

  {% for name in adapter.list_schemas(target.database) if (name | lower ~ '_').startswith(own ~ '_') %}
    {% do adapter.drop_schema(api.Relation.create(target.database, name).quote(schema=true)) %}
    {% do log('Dropped ' ~ name, info=true) %}
  {% endfor %}
{% endmacro %}
