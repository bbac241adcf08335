{# What a project's own snapshot strategy can build on. #}

{% macro default__snapshot_get_time() %}{{ current_timestamp() }}{% endmacro %}

{% macro default__snapshot_string_as_time(timestamp) %}cast('{{ timestamp }}' as timestamp){% endmacro %}

{% macro get_snapshot_get_time_data_type() %}
  {{ return(get_column_schema_from_query('select ' ~ snapshot_get_time() ~ ' as dbt_snapshot_time')[0].dtype) }}
{% endmacro %}

{% macro default__snapshot_hash_arguments(args) -%}
  md5({% for part in args %}{{ " || '|' || " if not loop.first }}coalesce(cast({{ part }} as varchar), ''){% endfor %})
{%- endmacro %}

{% macro get_snapshot_table_column_names() %}
  {% set names = ['dbt_valid_to', 'dbt_valid_from', 'dbt_scd_id', 'dbt_updated_at', 'dbt_is_deleted'] %}
  {{ return(dict(zip(names, names))) }}
{% endmacro %}

{% macro strategy_dispatch(name) %}
  {% set package, _, strategy = name.rpartition('.') %}
  {% set macro_name = 'snapshot_' ~ strategy ~ '_strategy' %}
  {% set found = (context.get(package, {}) if package else context).get(macro_name) %}
  {% if found is none %}
    {% do exceptions.raise_compiler_error("The snapshot strategy '" ~ name ~ "' needs a macro named " ~ macro_name) %}
  {% endif %}
  {{ return(found) }}
{% endmacro %}

{% macro _snapshot_strategy(updated_at, row_changed) %}
  {% set hard_deletes = adapter.get_hard_deletes_behavior(config) %}
  {{ return({
    'unique_key': config.get('unique_key'),
    'updated_at': updated_at,
    'row_changed': '(' ~ row_changed ~ ')',
    'scd_id': snapshot_hash_arguments(api.Relation.scd_args(config.get('unique_key'), updated_at)),
    'invalidate_hard_deletes': hard_deletes == 'invalidate',
    'hard_deletes': hard_deletes,
  }) }}
{% endmacro %}

{% macro snapshot_timestamp_strategy(node, snapshotted_rel, current_rel, model_config, target_exists) %}
  {% set recorded = (config.get('snapshot_meta_column_names') or {}).get('dbt_updated_at') or 'dbt_updated_at' %}
  {% set stored = snapshotted_rel ~ '.' ~ recorded %}
  {% set given = current_rel ~ '.' ~ config.get('updated_at') %}
  {{ return(dbt._snapshot_strategy(
    config.get('updated_at'), 'coalesce({0} < {1}, {1} is not null)'.format(stored, given))) }}
{% endmacro %}

{# Whether the query has a checked column that the table lacks, and those that both have. #}
{% macro snapshot_check_all_get_existing_columns(node, target_exists, check_cols_config) %}
  {% do return((false, [])) if not target_exists %}
  {% if check_cols_config == 'all' %}
    {% set selection = '*' %}
  {% elif check_cols_config is string or not check_cols_config %}
    {% do exceptions.raise_compiler_error("check_cols is 'all' or a list of columns, not " ~ check_cols_config) %}
  {% else %}
    {% set selection = check_cols_config | unique | join(', ') %}
  {% endif %}
  {% set checked = get_columns_in_query('select ' ~ selection ~ ' from (\n' ~ node.compiled_code ~ '\n) as snapshot_query') %}
  {% set table = api.Relation.create(node.database, node.schema, node.alias or node.name) %}
  {% set stored = adapter.get_columns_in_relation(table) | map(attribute='name') | map('lower') | list %}
  {% set shared = [] %}
  {% for name in checked if name | lower in stored %}{% do shared.append(adapter.quote(name)) %}{% endfor %}
  {{ return((shared | length < checked | length, shared)) }}
{% endmacro %}

{% macro snapshot_check_strategy(node, snapshotted_rel, current_rel, model_config, target_exists) %}
  {% set column_added, columns = snapshot_check_all_get_existing_columns(node, target_exists, config.get('check_cols')) %}
  {% set differences = [get_true_sql()] if column_added else [] %}
  {% for column in columns %}
    {% do differences.append('{0}.{2} is distinct from {1}.{2}'.format(snapshotted_rel, current_rel, column)) %}
  {% endfor %}
  {{ return(dbt._snapshot_strategy(
    config.get('updated_at') or snapshot_get_time(), differences | join(' or ') or 'false')) }}
{% endmacro %}

{% macro default__post_snapshot(staging_relation) %}{% do drop_relation(staging_relation) %}{% endmacro %}
