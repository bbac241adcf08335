{# A model that is kept in files, with a view that reads them. #}

{% materialization external, adapter='duckdb' %}
  {% for setting in ['plugin', 'glue_register'] if config.get(setting) %}
    {% do exceptions.raise_compiler_error("'" ~ setting ~ "' needs a plugin, and plugins are not supported") %}
  {% endfor %}
  {% set view = this.incorporate(type='view') %}
  {% set files = dbt._external_files(this, config) %}
  {% set rows = make_temp_relation(this) %}
  {% call dbt._with_hooks(view) %}
    {# The rows are staged first, so that a query that fails leaves the files as they were. #}
    {% call statement('stage') %}{{ create_table_as(true, rows, compiled_code) }}{% endcall %}
    {% set columns = adapter.get_columns_in_relation(rows) %}
    {% do write_to_file(rows, files.location, dbt._copy_options(files.options)) %}
    {% set query %}
      {% if run_query('select 1 from ' ~ rows ~ ' limit 1') or (files.format == 'parquet' and files.pattern == files.location) %}
        select * from {{ dbt._external_reader(files, config, dbt.get_list_of_column_names(columns)) }}
      {% else %}
        {# Files without rows do not say what their columns are. #}
        select {% for column in columns %}{{ ', ' if not loop.first }}null::{{ column.dtype }} as {{ column.quoted }}{% endfor %}
        where false
      {% endif %}
    {% endset %}
    {% do adapter.drop_relation(rows) %}
    {% do drop_relation_if_exists(load_relation(this)) %}
    {% call statement('main') %}{{ _native.create_view_sql(view, query | trim) }}{% endcall %}
    {% do persist_docs(view, model) %}
  {% endcall %}
  {{ return({'relations': [view]}) }}
{% endmaterialization %}

{# For `on-run-start` with a database in memory: views of the external models that this run reads. #}
{% macro register_upstream_external_models() -%}
  {%- set upstream = {} -%}
  {%- for id in selected_resources if id in graph.nodes -%}
    {%- for parent in graph.nodes[id].depends_on.get('nodes', []) -%}
      {%- do upstream.update({parent: graph.nodes[parent]}) if parent in graph.nodes -%}
    {%- endfor -%}
  {%- endfor -%}
  {%- for id, node in upstream.items() if node.config.materialized == 'external' and id not in selected_resources -%}
    {%- set view = api.Relation.create(node.database, node.schema, node.alias, 'view') -%}
    {%- set reader = dbt._external_reader(dbt._external_files(view, node.config), node.config, none) -%}
    {%- do adapter.create_schema(view) -%}
    {%- do run_query(_native.create_view_sql(view, 'select * from ' ~ reader, replace=true)) -%}
  {%- endfor -%}
{%- endmacro %}

{% macro write_to_file(relation, location, options) -%}
  {%- call statement('write_to_file') %}copy {{ relation }} to {{ _native.literal(location) }} ({{ options }}){% endcall -%}
{%- endmacro %}

{# The options of COPY that the config gives, rendered, under lower-case names. #}
{% macro render_write_options(config) %}
  {% set given = config.get('options') or {} %}
  {% do exceptions.raise_compiler_error("'options' must be a mapping, not " ~ given) if given is not mapping %}
  {% set options = {} %}
  {% for name, value in given.items() %}{% do options.update({name | lower: render(value)}) %}{% endfor %}
  {% for name in ['format', 'delimiter'] if config.get(name) %}
    {% do options.update({name: render(config.get(name))}) %}
  {% endfor %}
  {{ return(options) }}
{% endmacro %}

{% macro external_location(relation, config) -%}
  {%- set options = render_write_options(config) -%}
  {{ adapter.external_root() }}/{{ relation.identifier }}
  {{- '.' ~ options.get('format', 'parquet') if not options.get('partition_by') -}}
{%- endmacro %}

{# Where the files are written, with which options and in what format, and the pattern that finds them. #}
{% macro _external_files(relation, config) %}
  {% set location = render(config.get('location') or external_location(relation, config)) %}
  {% set options = render_write_options(config) %}
  {% set suffixes = {'gzip': 'gz', 'zstd': 'zst'} %}
  {% set extensions = (location | lower).rpartition('/')[2].split('.')[1:] %}
  {% for compression, suffix in suffixes.items() if extensions[-1:] == [suffix] %}
    {% do options.setdefault('compression', compression) %}
    {% do extensions.pop() %}
  {% endfor %}
  {% do options.setdefault('format', extensions | last or ('csv' if 'delimiter' in options else 'parquet')) %}
  {% set format = options.format | lower %}
  {% if format not in ['parquet', 'csv', 'json'] %}
    {% do exceptions.raise_compiler_error("The format '" ~ format ~ "' is not parquet, csv or json; set 'format'") %}
  {% endif %}
  {% do options.setdefault('header', 'true') if format == 'csv' %}

  {% set partitions = dbt._partition_columns(options) %}
  {% set extension = [options.get('file_extension', format) | trim(".'")] %}
  {% set compressed = suffixes.get(options.get('compression', '') | lower | trim("'")) %}
  {% do extension.append(compressed) if compressed and format != 'parquet' %}
  {% set many = partitions or dbt._is_on(options.get('per_thread_output')) or 'file_size_bytes' in options %}
  {% set pattern = location ~ '/*' * (partitions | length + 1) ~ '.' ~ extension | join('.') if many else location %}
  {{ return({'location': location, 'options': options, 'format': format, 'pattern': pattern}) }}
{% endmacro %}

{% macro _partition_columns(options) %}
  {{ return(options.get('partition_by', '').strip('()[] ').split(',') | map('trim', " '") | select | list) }}
{% endmacro %}

{% macro _is_on(option) %}
  {{ return(option is not none and option | lower | trim("' ") not in ['false', 'f', '0', 'no', 'n']) }}
{% endmacro %}

{# An option's text as a literal, unless the user wrote it as one. #}
{% macro _option_literal(text) -%}
  {{ text if text | length > 1 and text[0] == "'" and text[-1] == "'" else _native.literal(text) }}
{%- endmacro %}

{% macro _copy_options(options) -%}
  {%- for name, value in options.items() -%}
    {{ ', ' if not loop.first }}{{ name ~ ' ' }}
    {%- if name == 'partition_by' %}({{ dbt._partition_columns(options) | join(', ') }})
    {%- elif name in ['delimiter', 'quote', 'escape', 'null'] %}{{ dbt._option_literal(value) }}
    {%- else %}{{ value }}
    {%- endif -%}
  {%- endfor -%}
{%- endmacro %}

{# The call that reads the files back as they were written, unless `FORMAT_read_options` says otherwise. #}
{% macro _external_reader(files, config, column_names) -%}
  {%- set written = files.options -%}
  {%- set options = {} -%}
  {%- set read_as = {
    'delimiter': 'delim', 'sep': 'delim', 'null': 'nullstr', 'date_format': 'dateformat', 'timestamp_format': 'timestampformat',
  } -%}
  {%- set carried = {
    'csv': ['delim', 'quote', 'escape', 'nullstr', 'dateformat', 'timestampformat', 'compression'],
    'json': ['compression'],
  } -%}
  {%- for name, value in written.items() if read_as.get(name, name) in carried.get(files.format, []) -%}
    {%- do options.update({read_as.get(name, name): dbt._option_literal(value)}) -%}
  {%- endfor -%}
  {%- set asked = config.get(files.format ~ '_read_options') or {} -%}
  {%- if files.format == 'csv' -%}
    {%- do options.update(header=dbt._is_on(written.header)) -%}
    {%- if column_names and not options.header and not asked | select('in', ['names', 'column_names', 'columns']) | list -%}
      {%- set names = [] -%}
      {%- for name in column_names if name not in dbt._partition_columns(written) -%}
        {%- do names.append(_native.literal(name)) -%}
      {%- endfor -%}
      {%- do options.update(names='[' ~ names | join(', ') ~ ']') -%}
    {%- endif -%}
  {%- endif -%}
  {%- for name, value in asked.items() -%}
    {%- do options.update({read_as.get(name | lower, name | lower): _native.literal(value) if value is string else value}) -%}
  {%- endfor -%}
  read_{{ files.format }}({{ _native.literal(files.pattern) }}{% for name, value in options.items() %}, {{ name }}={{ value }}{% endfor %})
{%- endmacro %}
