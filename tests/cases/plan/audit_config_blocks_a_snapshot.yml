about: The audit config blocks a snapshot's bad version under `snapshot` too, so it never enters the history.
dbt: Ignores the config, and keeps the bad version for ever.
files:
  snapshots/berths.yml: |
    snapshots:
      - name: berths
        relation: source('raw', 'raw_berths')
        config: {unique_key: id, strategy: timestamp, updated_at: changed_at, audit: true}
        columns:
          - {name: boat, data_tests: [not_null]}
  models/sources.yml: |
    sources:
      - {name: raw, schema: "{{ target.schema }}", tables: [{name: raw_berths}]}
steps:
  - sql: create table raw_berths as select 1 as id, 'Tern' as boat, timestamp '2026-05-01' as changed_at
  - run: snapshot
    contains: [audited by 1 test]
  - sql: update raw_berths set boat = null, changed_at = '2026-05-02'
  - run: snapshot
    exit: 1
    contains: [publication blocked by not_null_berths_boat, target/audit/berths.not_null_berths_boat.csv]
  - query: select boat, dbt_valid_to from berths
    rows: [[Tern, null]]
  - sql: update raw_berths set boat = 'Skua'
  - run: retry
  - query: select boat from berths order by dbt_valid_from
    rows: [[Tern], [Skua]]
