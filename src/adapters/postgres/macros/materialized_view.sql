{% materialization materialized_view, adapter='postgres' %}
  {% set view = this.incorporate(type='materialized_view') %}
  {% call dbt._with_hooks(view) %}
    {% do run_query(config.get('sql_header')) if config.get('sql_header') %}
    {% set stored = load_relation(view) %}
    {% if stored is none %}
      {% call statement('main') %}{{ get_create_materialized_view_as_sql(view, compiled_code) }}{% endcall %}
    {% elif should_full_refresh() or not stored.is_materialized_view %}
      {% do dbt._replace_materialized_view(stored, view) %}
    {% else %}
      {% do dbt._update_materialized_view(stored, view) %}
    {% endif %}
    {% do persist_docs(view, model) %}
  {% endcall %}
  {{ return({'relations': [view]}) }}
{% endmaterialization %}

{# The new one is filled beside the old, which can be read meanwhile. #}
{% macro _replace_materialized_view(stored, view) %}
  {% set beside = make_intermediate_relation(view) %}
  {% do log('Applying REPLACE to: ' ~ stored) %}
  {% do drop_relation_if_exists(load_relation(beside)) %}
  {% call statement('main') %}{{ get_create_materialized_view_as_sql(beside, compiled_code) }}{% endcall %}
  {% do _native.run_keeping_dependents(stored, _native.drop_sql(stored, keeps_dependents=true) ~ ';\n' ~ get_rename_sql(beside, view.identifier)) %}
{% endmacro %}

{% macro _update_materialized_view(stored, view) %}
  {% set index_changes = dbt._index_changes(view) %}
  {% set policy = config.get('on_configuration_change') if index_changes else 'apply' %}
  {% set complaint = 'Configuration changes were identified and `on_configuration_change` was set to `{}` for `{}`'.format(policy, view) %}
  {% if policy == 'fail' %}
    {% do exceptions.raise_fail_fast_error(complaint) %}
  {% elif policy == 'continue' %}
    {% do exceptions.warn(complaint) %}
    {% do store_raw_result('main', 'skip ' ~ view, 'skip', -1) %}
  {% elif dbt._has_other_query(view) %}
    {% do dbt._replace_materialized_view(stored, view) %}
  {% else %}
    {% if index_changes %}
      {% do log('Applying ALTER to: ' ~ view) %}
      {% do log('Applying UPDATE INDEXES to: ' ~ view) %}
    {% endif %}
    {# Old indexes go before the new rows come, and new ones after, as a unique one may refuse rows. #}
    {% set statements = (index_changes.drops + [refresh_materialized_view(view)] + index_changes.creates) if index_changes
      else [refresh_materialized_view(view)] %}
    {% call statement('main') %}{{ statements | join(';\n') }}{% endcall %}
  {% endif %}
{% endmacro %}

{# Whether the model's query is not the stored one, once PostgreSQL has put both in its own words. #}
{% macro _has_other_query(view) %}
  {% set probe = _native.temporary_relation(view, '__dbt_query') %}
  {% do run_query(_native.create_view_sql(probe, compiled_code)) %}
  {% set differs = run_query('select pg_get_viewdef({}::regclass) <> pg_get_viewdef({}::regclass)'.format(
    _native.literal(view.render()), _native.literal(probe.render())))[0][0] %}
  {% do run_query('drop view ' ~ probe) %}
  {{ return(differs) }}
{% endmacro %}

{% macro _index_identity(columns, unique, method) %}
  {{ return('{} {} {}'.format(columns | lower | replace(' ', '') | replace('"', ''), true if unique else false, (method or 'btree') | lower)) }}
{% endmacro %}

{# The statements that turn the stored indexes into the configured ones; none if they agree. #}
{% macro _index_changes(view) %}
  {% set missing, drops, creates = {}, [], [] %}
  {% for index in config.get('indexes') or [] %}
    {% do dbt._check_index(index) %}
    {% do missing.update({_index_identity(index.columns | join(','), index.unique, index.type): index}) %}
  {% endfor %}
  {% for row in run_query(get_show_indexes_sql(view)) %}
    {% if missing.pop(dbt._index_identity(row['column_names'], row['unique'], row['method']), none) is none %}
      {% do drops.append(get_drop_index_sql(view, row['name'])) %}
    {% endif %}
  {% endfor %}
  {% for index in missing.values() %}{% do creates.append(get_create_index_sql(view, index)) %}{% endfor %}
  {{ return({'drops': drops, 'creates': creates} if drops or creates else none) }}
{% endmacro %}

{% macro default__get_create_materialized_view_as_sql(relation, sql) -%}
  create materialized view {{ relation.render() }} as {{ _native.bracketed(sql) }}
  {%- for index in config.get('indexes') or [] %};
  {{ get_create_index_sql(relation, index) }}
  {%- endfor %}
{%- endmacro %}

{% macro default__refresh_materialized_view(relation) -%}
  {%- do log('Applying REFRESH to: ' ~ relation) -%}
  refresh materialized view {{ relation.render() }}
{%- endmacro %}
