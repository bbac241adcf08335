import pytest

# Histories as dbt may leave them: 1 changes, with an empty version between; 2 is deleted and
# returns; 3 is deleted; 4 overlaps itself, and has a row twice; 5 runs backwards.
VERSIONS = """
    (1, 'bronze', '02-01', '03-01'), (1, 'empty', '03-01', '03-01'), (1, 'gold', '03-01', null),
    (2, 'left', '02-01', '03-01'), (2, 'back', '05-01', null), (3, 'gone', '02-01', '03-01'),
    (4, 'old', '02-01', '04-01'), (4, 'new', '03-01', null), (4, 'new', '03-01', null),
    (5, 'wrong', '04-01', '02-01'), (5, 'right', '02-01', null)"""
VISITS = [
    (1, "2025-01-01", "bronze"),
    (1, "2026-02-28", "bronze"),
    (1, "2026-03-01", "gold"),
    (1, None, None),
    (2, "2026-04-01", "left"),
    (2, "2026-05-01", "back"),
    (3, "2026-09-01", "gone"),
    (3, None, None),
    (4, "2026-03-15", "new"),
    (5, "2026-09-01", "right"),
    (6, "2026-09-01", None),
]
SNAPSHOT = """
snapshots:
  - name: members
    relation: ref('stg_members')
    config:
      unique_key: [club, member_id]
      strategy: timestamp
      updated_at: changed_at
      dbt_valid_to_current: cast('9999-12-31' as timestamp)
      snapshot_meta_column_names: {dbt_valid_from: since, dbt_valid_to: till, dbt_scd_id: id}
"""
JOIN = """{{{{ drumlin.join_as_of(
    ref('members'), '{0}', on='{0}.member_id = v.member_id', at="{1}") }}}}"""


def create_fixture_tables(project):
    visits = ", ".join(
        f"({n}, {member}, cast({repr(day) if day else 'null'} as date))"
        for n, (member, day, _) in enumerate(VISITS)
    )
    project.execute_sql(f"""
        create table visits as select * from (values {visits}) as v(visit_id, member_id, visited);
        create table members as
        select cast(null as varchar) as club, member_id, tier, tier as id,
            cast('2026-' || since as timestamp) as dbt_updated_at,
            cast('2026-' || since as timestamp) as since,
            cast(coalesce('2026-' || till, '9999-12-31') as timestamp) as till
        from (values {VERSIONS}) as v(member_id, tier, since, till)""")
    project.write_files(
        {"snapshots/members.yml": SNAPSHOT, "models/stg_members.sql": "select 1 as a"}
    )


def test_each_fact_gets_one_version(project):
    create_fixture_tables(project)
    join_at_visit, join_at_future = (
        JOIN.format("m", "v.visited"),
        JOIN.format("n", "cast('2030-01-01' as date)"),
    )
    project.write_files(
        {
            "models/tiers.sql": f"select visit_id, n.tier as latest, m.* from visits v {join_at_visit} {join_at_future}"
        }
    )
    project.run_command("run -s tiers")

    rows = project.warehouse.fetch_text_rows("select * from tiers order by visit_id")
    assert [row[4] for row in rows] == [tier for _, _, tier in VISITS]
    start, end = "2026-02-01 00:00:00", "2026-03-01 00:00:00"
    assert rows[0] == ("0", "gold", None, "1", "bronze", "bronze", start, start, end)

    project.run_command("run -s tiers --empty")
    assert project.fetch_value("select count(tier) from tiers") == 0


@pytest.mark.parametrize("project", ["duckdb", "postgres"], indirect=True)
def test_many_facts_are_joined_by_hashing(project):
    create_fixture_tables(project)
    project.execute_sql("""
        insert into visits select i, i, date '2026-02-02' from generate_series(10, 20000) as g(i);
        insert into members select null, i, 't', i, since, since, till
        from generate_series(10, 20000) as g(i), members where tier = 'gold'""")
    project.write_files(
        {"models/tiers.sql": "select tier from visits v " + JOIN.format("m", "visited")}
    )
    project.run_command("run -s tiers")
    plan = str(project.fetch_rows("explain select * from tiers")).lower()
    assert "hash" in plan or "merge" in plan
    assert not any(operator in plan for operator in ("nested", "blockwise", "nl join"))


@pytest.mark.parametrize("project", ["duckdb"], indirect=True)
def test_other_relations_are_rejected_and_a_project_may_be_named_drumlin(project):
    create_fixture_tables(project)
    join = JOIN.format("m", "visited")
    project.write_files(
        {
            "dbt_project.yml": "name: drumlin\nprofile: shop\n",
            "macros/any.sql": "{% macro any() %}{% endmacro %}",
            "models/tiers.sql": f"select tier from visits v {join}",
            "models/wrong.sql": "select 1 from visits v " + join.replace("members", "stg_members"),
            "models/tiers.yml": """
                unit_tests:
                  - name: first_version_covers_the_past
                    model: tiers
                    given: [{input: ref('members'), rows: [{member_id: 6, tier: a, since: 2027-01-01}]}]
                    expect: {rows: [{tier: a}ROWS]}""".replace("ROWS", ", {tier: null}" * 10),
        }
    )
    project.run_command("build -s tiers")
    assert project.run_command("run -s wrong", exit_code=1).contains("main.stg_members is not one")
