{% macro postgres__make_temp_relation(base_relation, suffix) %}
  {# A temporary table has no schema that information_schema would know by a fixed name. #}
  {% set named = _native.temporary_relation(base_relation, suffix ~ py_current_timestring()[8:]) %}
  {{ return(base_relation.replace_path(database=none, schema=none, identifier=named.identifier)) }}
{% endmacro %}

{% macro postgres__make_intermediate_relation(base_relation, suffix) %}
  {{ return(base_relation.replace_path(identifier=_native.temporary_relation(base_relation, suffix).identifier)) }}
{% endmacro %}

{% macro postgres__make_backup_relation(base_relation, backup_relation_type, suffix) %}
  {{ return(dbt.postgres__make_intermediate_relation(base_relation, suffix).incorporate(type=backup_relation_type)) }}
{% endmacro %}

{% macro postgres__information_schema_name(database) %}information_schema{% endmacro %}

{% macro postgres__get_binding_char() %}{{ return('%s') }}{% endmacro %}

{% macro postgres__copy_grants() %}{{ return(false) }}{% endmacro %}

{# From the catalog, as information_schema leaves out materialized views. #}
{% macro postgres__get_show_grant_sql(relation) -%}
  select case grantee when 0 then 'PUBLIC' else pg_get_userbyid(grantee) end as grantee, privilege_type
  from pg_class, aclexplode(relacl)
  where oid = to_regclass({{ _native.literal(relation.render()) }}) and grantor = relowner and grantee <> relowner
{%- endmacro %}

{% macro postgres_escape_comment(comment) %}{{ _native.literal(comment) }}{% endmacro %}

{% macro _check_index(index) %}
  {% if index is not mapping or index.columns is string or not index.columns or index.get('unique', false) is not boolean %}
    {% do exceptions.raise_compiler_error(
      "Could not parse index config: each of 'indexes' needs a list of 'columns', and may have a boolean 'unique' and a 'type', unlike " ~ index) %}
  {% endif %}
{% endmacro %}

{# The name is new each time, since the table being replaced may still hold the last one. #}
{% macro postgres__get_create_index_sql(relation, index_dict) -%}
  {%- do dbt._check_index(index_dict) -%}
  create {{ 'unique ' if index_dict.unique }}index "{{ local_md5(relation.render() ~ index_dict ~ py_current_timestring()) }}"
  on {{ relation.render() }} using {{ index_dict.type or 'btree' }} ({{ index_dict.columns | join(', ') }})
{%- endmacro %}

{% macro default__get_show_indexes_sql(relation) -%}
  select relname as name, amname as method, indisunique as "unique",
    (select string_agg(pg_get_indexdef(indexrelid, place, true), ',' order by place)
     from generate_series(1, indnkeyatts) as place) as column_names
  from pg_index join pg_class on pg_class.oid = indexrelid join pg_am on pg_am.oid = relam
  where indrelid = to_regclass({{ _native.literal(relation.render()) }})
  order by name
{%- endmacro %}

{% macro default__get_drop_index_sql(relation, index_name) -%}
  drop index if exists {{ relation.replace_path(identifier=index_name).include(database=false).quote(identifier=true).render() }}
{%- endmacro %}

{# Names under which projects call dbt-postgres's own forms, from macros that wrap them. #}

{% macro postgres__create_table_as(temporary, relation, sql) -%}
  {{ dbt.default__create_table_as(temporary, relation, sql) }}
{%- endmacro %}

{% macro postgres__create_schema(relation) %}{{ dbt.default__create_schema(relation) }}{% endmacro %}

{% macro postgres__drop_schema(relation) %}{{ dbt.default__drop_schema(relation) }}{% endmacro %}

{% macro postgres__get_columns_in_relation(relation) %}{{ return(_native.columns(relation)) }}{% endmacro %}
