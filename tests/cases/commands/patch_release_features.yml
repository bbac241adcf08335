about: A project can require dbt 1.12.8 and use what its patch releases added.
dbt: Emits OpenTelemetry spans under --snowflake-projects-otel.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    require-dbt-version: '>=1.12.8'
    check-paths: [checks]
    flags: {builtin_macros_prefer_overrides: true, snowflake_projects_otel: false}
  models/staging/stg_spans.sql: select '{{ otel_trace_id() }}' as trace_id, '{{ otel_span_id() }}' as span_id
steps:
  - run: run -s stg_* --no-snowflake-projects-otel
  - query: select length(trace_id), span_id from stg_spans
    rows: [[32, '0000000000000000']]
  - run: run --snowflake-projects-otel
    exit: 2
    contains: [--snowflake-projects-otel is not supported]
