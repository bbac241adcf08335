about: A project can replace get_test_sql, and wrap the built-in test materialization in its own.
dbt: same
files:
  models/vans.sql: select 1 as id
  models/vans.yml: "models: [{name: vans, columns: [{name: id, data_tests: [unique]}]}]"
  macros/strict.sql: |
    {% macro get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}
    select count(*) + 7 as FAILURES, 'true' as should_warn, 0 as should_error from ({{ main_sql }})
    {% endmacro %}
steps:
  - run: build
    contains: [Got 7 results]
  - write:
      macros/wrapped.sql: |
        {% materialization test, default %}
          {% do log('about to test ' ~ model.name, info=true) %}
          {{ return(dbt.materialization_test_default()) }}
        {% endmaterialization %}
  - run: test
    contains: [about to test unique_vans_id, Got 7 results]
  - write:
      macros/wrapped.sql: |
        {% materialization test, default %}
          {% call statement('main', fetch_result=true) %}
            select 3 as failures, true as should_warn, true as should_error
          {% endcall %}
          {{ return({'relations': []}) }}
        {% endmaterialization %}
  - run: test
    exit: 1
    contains: [Got 3 results]
