{# Snowflake refreshes a dynamic table itself. As in dbt, a run changes the settings of one that
   exists, and only a full refresh changes its query. #}

{% materialization dynamic_table, adapter='snowflake' %}
  {% set relation = this.incorporate(type='dynamic_table') %}
  {% set existing = load_relation(this) %}
  {% set wanted = dbt._dynamic_table_settings() %}
  {% do run_hooks(pre_hooks, inside_transaction=false) %}
  {% do run_hooks(pre_hooks) %}

  {% set is_kept = existing and existing.is_dynamic_table and not should_full_refresh() %}
  {% set changed = dbt._settle_dynamic_table_changes(existing, wanted) if is_kept else [] %}
  {% set rebuilds = not is_kept or 'refresh_mode' in changed or 'transient' in changed %}
  {% if rebuilds %}
    {% do dbt._replace_dynamic_table(existing, relation, wanted) %}
  {% elif changed %}
    {% call statement('main') %}
      {#- A target lag is valid only while the scheduler is enabled, so they change together. #}
      {% set properties = changed | select('in', ['target_lag', 'scheduler']) | list %}
      {% if properties %}alter dynamic table {{ relation }} set
        {%- for name in properties %} {{ dbt._dynamic_table_clause(name, wanted[name]) }}{% endfor %};
      {% endif %}
      {% for name in changed if name not in properties %}alter dynamic table {{ relation }} {{ dbt._dynamic_table_change(name, wanted[name]) }};
      {% endfor %}
    {% endcall %}
  {% else %}
    {% do store_raw_result('main', 'unchanged', 'skip', none) %}
  {% endif %}
  {% if wanted.scheduler == 'DISABLE' %}
    {% do run_query('alter dynamic table ' ~ relation ~ ' refresh') %}
  {% endif %}

  {% do apply_grants(relation, config.get('grants'), should_revoke(existing, rebuilds)) %}
  {% do persist_docs(relation, model) %}
  {% do run_hooks(post_hooks) %}
  {% do run_hooks(post_hooks, inside_transaction=false) %}
  {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{# Under the names that SHOW DYNAMIC TABLES gives them. #}
{% macro _dynamic_table_settings() %}
  {% for name in ['catalog', 'catalog_name', 'external_volume', 'table_format'] if (config.get(name) or 'default') | lower != 'default' %}
    {% do exceptions.raise_compiler_error('drumlin does not support ' ~ name ~ ': ' ~ config.get(name)) %}
  {% endfor %}
  {% set warehouse = config.get('refresh_warehouse') or config.get('snowflake_warehouse') %}
  {% do exceptions.raise_compiler_error('A dynamic table needs snowflake_warehouse') if not warehouse %}
  {% set required_scheduler = 'ENABLE' if config.get('target_lag') else 'DISABLE' %}
  {% if (config.get('scheduler') or required_scheduler) | upper != required_scheduler %}
    {% do exceptions.raise_compiler_error("scheduler is '{}', but must be '{}' when target_lag is {}".format(
      config.get('scheduler'), required_scheduler, 'set' if config.get('target_lag') else 'not set')) %}
  {% endif %}
  {% set key = config.get('cluster_by') or '' %}
  {{ return({
    'target_lag': config.get('target_lag'),
    'warehouse': warehouse,
    'initialization_warehouse': config.get('snowflake_initialization_warehouse'),
    'scheduler': required_scheduler,
    'refresh_mode': (config.get('refresh_mode') or 'auto') | upper,
    'cluster_by': key if key is string else key | join(', '),
    'immutable_where': config.get('immutable_where'),
    'transient': config.get('transient'),
  }) }}
{% endmacro %}

{% macro _dynamic_table_clause(name, value) -%}
  {%- if name in ['cluster_by', 'immutable_where'] %}{{ name | replace('_', ' ') }} ({{ value }})
  {%- else %}{{ name }} = {{ _native.literal(value) if name in ['target_lag', 'scheduler'] else value }}
  {%- endif -%}
{%- endmacro %}

{% macro _dynamic_table_change(name, value) -%}
  {%- if value %}{{ 'set ' if name != 'cluster_by' }}{{ dbt._dynamic_table_clause(name, value) }}
  {%- else %}{{ {'cluster_by': 'drop clustering key', 'immutable_where': 'unset immutable where'}.get(name, 'unset ' ~ name) }}
  {%- endif -%}
{%- endmacro %}

{# A setting as text in which only its meaning can differ: `60 seconds` is `1 minute`, and SHOW may
   give `NONE` for a setting that is unset. #}
{% macro _comparable_setting(name, value) %}
  {% set words = (value or '') | lower | replace('"', '') %}
  {% do return('') if words | trim == 'none' %}
  {% set lag = modules.re.fullmatch('\\s*(\\d+)\\s*(second|minute|hour|day)s?\\s*', words) if name == 'target_lag' %}
  {% if lag %}
    {{ return(lag.group(1) | int * {'second': 1, 'minute': 60, 'hour': 3600, 'day': 86400}[lag.group(2)]) }}
  {% endif %}
  {{ return(modules.re.sub('^linear|^immutable where|[\\s()]', '', words)) }}
{% endmacro %}

{% macro _shown_row(what, relation) %}
  {% set schema = relation.include(identifier=false) %}
  {% for row in dbt._run_show('show ' ~ what ~ ' like ' ~ _native.literal(relation.identifier) ~ ' in schema ' ~ schema)
      if row['name'] == relation.identifier %}
    {{ return(row) }}
  {% endfor %}
{% endmacro %}

{# The names of the settings to change, as far as `on_configuration_change` allows. #}
{% macro _settle_dynamic_table_changes(existing, wanted) %}
  {% set stored = dbt._shown_row('dynamic tables', existing) %}
  {% if not dbt._comparable_setting('scheduler', stored.get('scheduler')) %}
    {% do stored.update(scheduler='ENABLE' if dbt._comparable_setting('target_lag', stored['target_lag']) else 'DISABLE') %}
  {% endif %}
  {% set changed = [] %}
  {% for name, value in wanted.items() if name in stored.keys() and value != 'AUTO'
      and (value or name != 'target_lag') %}
    {% do changed.append(name) if dbt._comparable_setting(name, value) != dbt._comparable_setting(name, stored[name]) %}
  {% endfor %}
  {% if wanted.transient is not none and wanted.transient != (dbt._shown_row('tables', existing)['kind'] == 'TRANSIENT') %}
    {% do changed.append('transient') %}
  {% endif %}

  {% set policy = config.get('on_configuration_change') or 'apply' %}
  {% do return(changed) if not changed or policy == 'apply' %}
  {% set complaint = 'Configuration changes were identified and `on_configuration_change` was set to `{}` for `{}`: {}'.format(
    policy, existing, changed | join(', ')) %}
  {% do exceptions.raise_compiler_error(complaint) if policy == 'fail' else exceptions.warn(complaint) %}
  {{ return([]) }}
{% endmacro %}

{# What is of another kind cannot be replaced, so it is dropped once its successor stands beside it. #}
{% macro _replace_dynamic_table(existing, relation, wanted) %}
  {% set is_blocked = existing and not existing.is_dynamic_table %}
  {% set built = make_intermediate_relation(relation) if is_blocked else relation %}
  {% set transient = wanted.transient if wanted.transient is not none else adapter.behavior.snowflake_default_transient_dynamic_tables %}
  {% call statement('main') -%}
    {{ dbt._prelude(compiled_code) }}create or replace {{ 'transient ' if transient }}dynamic table {{ built }}
    {%- for name, value in wanted.items() if value and name != 'transient' %}
      {{ dbt._dynamic_table_clause(name, value) }}
    {%- endfor %}
      initialize = {{ (config.get('initialize') or 'on_create') | upper }}
      {{- ' copy grants' if config.get('copy_grants') }}
      {{- ' with row access policy ' ~ config.get('row_access_policy') if config.get('row_access_policy') }}
      {{- ' with tag (' ~ config.get('table_tag') ~ ')' if config.get('table_tag') }}
    as {{ _native.bracketed(compiled_code) }}
  {%- endcall %}
  {% if is_blocked %}
    {% do adapter.drop_relation(existing) %}
    {% do adapter.rename_relation(built, relation) %}
  {% endif %}
{% endmacro %}
