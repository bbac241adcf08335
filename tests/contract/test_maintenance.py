"""Incremental maintenance of `table` models, in the situations where it is easily wrong."""

from collections import Counter

import pytest

TABLES = """
    create table l (id integer, k integer, v integer, t text);
    create table r (id bigint, k integer, v integer, t text);
    insert into l values (1, 1, 10, 'a'), (2, 1, 20, 'b'), (3, 2, 30, '3'), (4, null, 40, null), (5, 3, 50, 'e');
    insert into r values (1, 1, 1, 'x'), (2, 2, 2, 'y'), (3, null, 3, 'z'), (4, 4, 4, null)"""
LATEST = "(select *, row_number() over (partition by k order by v desc) as n from l) as latest where n = 1"

# Each hazard: the model's query, then the writes, each with the refresh that must follow it.
HAZARDS = {
    "deletes_from_both_sides_of_a_join": (
        "select l.t, r.v from l join r on l.k = r.k",
        ("delete from l where k = 2; delete from r where k = 2", "incremental"),
    ),
    "null_keys_in_an_outer_join": (
        "select l.k, r.v from l left join r on l.k = r.k",
        ("update l set k = null where id = 3; insert into r values (9, 3, 9, 'n')", "incremental"),
        ("delete from r where k = 1; delete from l where id = 4", "incremental"),
    ),
    "a_key_from_the_optional_side": (
        "select r.t, count(*) as n from l left join r on l.k = r.k group by r.t",
        ("insert into l values (6, 77, 1, 'q'), (7, 2, 1, 'q')", "incremental"),
        ("delete from r where k = 2", "incremental"),
        ("insert into r values (9, 77, 9, 'n')", "incremental"),
    ),
    "a_full_join": (
        "select k, l.v as left_v, r.v as right_v from l full join r using (k)",
        ("delete from l where k = 2; insert into r values (9, 3, 9, 'n'), (8, null, 8, 'n')", "incremental"),
    ),
    "a_self_join": (
        "select a.id, b.v from l as a join l as b on a.k = b.id",
        ("update l set v = 11, k = 3 where id = 1", "incremental"),
        ("delete from l where id in (2, 3)", "incremental"),
    ),
    "a_row_that_moves_and_a_group_that_empties": (
        "select k, min(v) as low, count(distinct t) as n from l group by k having sum(v) > 15",
        ("update l set k = 1 where id = 3", "incremental"),
        ("delete from l where id in (1, 4)", "incremental"),
    ),
    "a_group_key_that_is_an_expression": (
        "select v / 20 as band, count(*) as n from l group by 1",
        ("update l set v = 99 where id = 3", "incremental"),
    ),
    "an_ungrouped_aggregate_over_no_rows": (
        "select l.id, totals.n from l, (select count(*) as n from r) as totals",
        ("update l set id = 9 where id = 1", "incremental"),
        ("delete from r", "full"),
    ),
    "not_in_with_nulls": (
        "select * from l where k not in (select k from r where v <> 3)",
        ("insert into l values (6, 6, 6, 'f')", "incremental"),
        ("insert into r values (9, null, 9, 'n')", "full"),
    ),
    "duplicate_rows_without_a_key": (
        "select k, t from l where v > 5",
        ("insert into l select * from l where id < 3", "incremental"),
        ("update l set v = 0 where id = 1", "incremental"),
    ),
    "a_key_whose_type_changes_in_a_union": (
        "select id, t from l union all select v * 0.5, t from r",
        ("insert into r values (9, 9, 5, 'n'); delete from l where id = 1", "incremental"),
    ),
    "a_join_on_a_cast": (
        "select l.id, r.v from l join r on l.t = cast(r.id as text)",
        ("update r set v = 33 where id = 3", "incremental"),
    ),
    "a_cte_that_is_used_twice": (
        "with x as (select * from l), totals as (select k, sum(v) as total from x group by k), "
        "final as (select x.id, total from x left join totals on totals.k = x.k) select * from final",
        ("update l set v = 0 where id = 1", "incremental"),
    ),
    "a_cte_named_like_its_table": (
        "with l as (select * from l where v > 10) select k, count(*) as n from l group by k",
        ("update l set v = 0 where id = 2", "incremental"),
    ),
    "a_window_beneath_another_key": (
        f"select t, count(*) as n from {LATEST} group by t",
        ("delete from l where id = 2", "incremental"),
    ),
    "an_ordered_aggregate": (
        "select k, string_agg(t, ',' order by v desc) as texts from l group by k",
        ("insert into l values (6, 1, 15, 'f')", "incremental"),
    ),
}  # fmt: skip


def write_model(project, query, name="model", mode="incremental", config=""):
    header = f"{{{{ config(materialized='table', meta={{'refresh_mode': '{mode}'}}, {config}) }}}}"
    project.write_files({f"models/{name}.sql": f"{header}\n{query}"})


def run_model(project, arguments="run", name="model"):
    """Run the command, and return the model's adapter response."""
    project.run_command(arguments)
    [result] = [r for r in project.read_results() if r["unique_id"] == f"model.shop.{name}"]
    return result["adapter_response"]


def assert_equals_query(project, query, name="model"):
    stored = project.fetch_rows(f"select * from {name}")
    assert Counter(stored) == Counter(project.fetch_rows(query))


@pytest.fixture(autouse=True)
def create_tables(project):
    project.execute_sql(TABLES)


@pytest.mark.parametrize("hazard", HAZARDS)
def test_the_table_equals_its_query(project, hazard):
    query, *writes = HAZARDS[hazard]
    write_model(project, query)
    project.run_command("run")
    for statements, refresh in writes:
        project.execute_sql(statements)
        response = run_model(project)
        assert response["refresh"] == refresh, response
        assert_equals_query(project, query)


def test_a_child_catches_up_with_a_parent_that_ran_without_it(project):
    child = "select total, count(*) as n from parent group by total"
    write_model(project, "select k, sum(v) as total from l group by k", name="parent")
    write_model(project, child.replace("parent", "{{ ref('parent') }}"))
    project.run_command("run")
    for statement in ("delete from l where id = 1", "update l set v = 50 where id = 3"):
        project.execute_sql(statement)
        project.run_command("run -s parent")
    project.execute_sql("insert into l values (6, 6, 20, 'f')")
    assert run_model(project)["refresh"] == "incremental"
    assert_equals_query(project, child)


def test_ties_cause_a_rebuild_only_if_the_key_would_split_a_partition(project):
    write_model(project, f"select k, v from {LATEST}", name="by_partition")
    write_model(project, f"select t, count(*) as n from {LATEST} group by t")
    project.run_command("run")
    project.execute_sql("insert into l values (6, 1, 20, 'f')")
    assert "tie in the order of row_number()" in run_model(project)["refresh_reason"]
    assert project.fetch_value("select sum(n) from model") == 4
    assert {r["adapter_response"]["refresh"] for r in project.read_results()} == {
        "full",
        "incremental",
    }


def test_a_collated_column_is_no_key(project, descriptor):
    project.execute_sql(
        f"{descriptor.nocase_collation_sql}; create table c (id integer, name text collate nocase);"
        "insert into c values (1, 'a'), (2, 'B')"
    )
    query = "select l.id, l.t, c.id as match from l join c on c.name = l.t"
    write_model(project, query, mode="auto")
    write_model(project, "select name, count(*) as n from c group by name", name="grouped")
    project.run_command("run", exit_code=1)
    assert project.read_error_codes() == ["unmaintainable_query"]
    write_model(project, query)
    project.run_command("run -s model")
    project.execute_sql("insert into c values (3, 'E')")
    project.run_command("run -s model")
    assert_equals_query(project, query)


def test_a_new_input_column_causes_a_rebuild(project):
    write_model(project, "select * from l")
    project.run_command("run")
    project.execute_sql("alter table l add column w integer; insert into l (id, w) values (6, 6)")
    assert run_model(project)["refresh"] == "full"
    assert_equals_query(project, "select * from l")


def test_a_key_expression_that_fails_on_an_excluded_row_does_not_fail_the_model(project):
    query = "select cast(t as integer) as n, count(*) as c from l where k = 2 group by 1"
    write_model(project, query)
    project.run_command("run")
    project.execute_sql("insert into l values (6, 2, 1, '7'), (7, 1, 1, 'text')")
    project.run_command("run")
    assert_equals_query(project, query)


def test_a_failed_audit_keeps_the_old_rows(project):
    query = "select k, min(t) as t from l where k is not null group by k"
    write_model(project, query)
    tests = "models: [{name: model, columns: [{name: t, data_tests: [not_null]}]}]"
    project.write_files({"models/schema.yml": tests})
    project.run_command("build --audit")
    previous_rows = Counter(project.fetch_rows("select * from model"))
    project.execute_sql("update l set t = null where id = 3")
    project.run_command("build --audit", exit_code=1)
    assert Counter(project.fetch_rows("select * from model")) == previous_rows
    project.execute_sql("update l set t = 'c' where id = 3")
    assert run_model(project, "build --audit")["refresh"] == "incremental"
    assert_equals_query(project, query)
    project.run_command("verify")


def test_a_contract_and_comments_hold_for_maintained_rows(project):
    write_model(
        project,
        "select t, cast(v * 0.1 as decimal(9, 1)) as tenth, id from l",
        config="contract={'enforced': true}, persist_docs={'relation': true}",
    )
    schema = """
        models:
          - name: model
            description: The tenths
            columns:
              - {name: id, data_type: integer, constraints: [{type: primary_key}]}
              - {name: tenth, data_type: 'decimal(9, 1)'}
              - {name: t, data_type: text}"""
    project.write_files({"models/schema.yml": schema})
    project.run_command("run")
    project.execute_sql("update l set v = 70 where id = 1")
    assert run_model(project)["refresh"] == "incremental"
    assert project.fetch_rows("select * from model where id = 1") == [(1, 7, "a")]
    comment = "select description from pg_catalog.pg_description where description = 'The tenths'"
    assert project.fetch_rows(comment) == [("The tenths",)]
    for change in ("update l set id = null where v = 70", "update l set id = 2 where v = 70"):
        project.execute_sql(change)
        project.run_command("run", exit_code=1)
        assert project.fetch_value("select sum(tenth) from model") == 21


def test_an_index_survives(project):
    write_model(
        project, "select id, v from l", config="indexes=[{'columns': ['id'], 'unique': true}]"
    )
    project.run_command("run")
    project.execute_sql("update l set v = 0 where id = 1")
    assert run_model(project)["refresh"] == "incremental"
    project.execute_sql("insert into l values (1, 1, 1, 'a')")
    project.run_command("run", exit_code=1)
    assert project.fetch_value("select count(*) from model") == 5


def test_auto_chooses_by_cost_and_plan_predicts_it(project):
    project.execute_sql(
        "create table big as select i as id, i as v from generate_series(1, 20000) t(i)"
    )
    query = "select id, v + 1 as v from big"
    project.write_files({"models/model.sql": "{{ config(materialized='table') }}" + query})
    project.run_command("run")
    assert project.run_command("plan").contains("model: reused")
    project.execute_sql("insert into big values (0, 0), (-1, 0)")
    assert project.run_command("plan").contains("model: incremental (2 keys")
    assert project.run_command("run").contains("2 keys recomputed")
    project.execute_sql("update big set v = 0 where id % 2 = 0")
    assert project.run_command("plan").contains("model: rebuild (a rebuild is cheaper")
    assert run_model(project)["refresh"] == "full"
    assert_equals_query(project, query)


def test_refresh_mode_is_validated(project):
    write_model(project, "select * from l", mode="fast")
    assert project.run_command("run", exit_code=1).contains("auto, incremental or full")
    write_model(project, "select * from l order by v")
    assert project.run_command("run", exit_code=1).contains("a top-level order by")
    assert project.read_error_codes() == ["unmaintainable_query"]
    write_model(project, "select * from l", mode="full")
    project.run_command("run")
    project.execute_sql("delete from l where id = 1")
    assert run_model(project)["refresh_reason"] == "main.l changed, and its refresh_mode is full"
