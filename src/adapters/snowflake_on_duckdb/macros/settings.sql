{# The settings that have no meaning, or a simpler one, without a Snowflake account. #}

{% materialization dynamic_table, adapter='snowflake' %}
  {{ return(materialization_table_default()) }}
{% endmaterialization %}

{% macro snowflake__apply_grants(relation, grant_config, should_revoke=true) %}{% endmacro %}

{% macro get_current_query_tag() %}{{ return(none) }}{% endmacro %}

{% macro default__set_query_tag() %}{{ return(none) }}{% endmacro %}

{% macro snowflake__set_query_tag() %}{{ return(none) }}{% endmacro %}

{% macro default__unset_query_tag(original_query_tag) %}{% endmacro %}

{% macro snowflake__unset_query_tag(original_query_tag) %}{% endmacro %}
