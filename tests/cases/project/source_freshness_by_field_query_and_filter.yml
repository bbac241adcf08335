about: A source is judged by its latest row, after its filter, or by its query; one with no rows is stale; collect_freshness can be replaced.
dbt: same
files:
  models/sources.yml: |
    sources:
      - name: main
        config:
          freshness: {warn_after: {count: 90, period: minute}, error_after: {count: 1, period: day}}
        tables:
          - {name: fresh, identifier: scans, config: {loaded_at_field: seen}}
          - name: filtered
            identifier: scans
            config:
              loaded_at_field: seen
              freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 1, period: day}, filter: id > 1}
          - {name: queried, identifier: scans, config: {loaded_at_query: "select min(seen) from {{ this }}"}}
          - {name: unfilled, config: {loaded_at_field: seen}}
          - {name: unwatched, identifier: scans, config: {freshness: null}}
steps:
  - sql: create table scans as select id, now() - to_hours(hours) as seen from (values (1, 0), (2, 5), (3, 50)) t(id, hours); create table unfilled (seen timestamp)
  - run: source freshness
    exit: 1
  - query: select split_part(unique_id, '.', 4), status from (select unnest(results, max_depth := 2) from read_json('{root}/target/sources.json')) order by 1
    rows: [[filtered, warn], [fresh, pass], [queried, error], [unfilled, error]]
  - write:
      macros/fresh.sql: |
        {% macro collect_freshness(source, loaded_at_field, filter) %}
          {% call statement('collect_freshness', fetch_result=true) %}
            select timestamp '2025-01-01' as max_loaded_at, timestamp '2025-01-01 00:10' as snapshotted_at
          {% endcall %}
          {{ return(load_result('collect_freshness')) }}
        {% endmacro %}
  - run: source freshness -s source:main.unfilled
