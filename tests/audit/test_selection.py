"""Which nodes are audited, by which tests, and what is reported."""

import json

import pytest

from contract.test_audit import (
    KINDS,
    NEW_ROWS,
    fetch_ids,
    insert_source_rows,
    make_fare_test_files,
    read_failing_rows,
    read_statuses_by_name,
)
from contract.test_audit import shop as shop

TABLE = "{{ config(materialized='table') }} "


@pytest.fixture
def bad_batch(shop):
    shop.run_command("run")
    insert_source_rows(shop, 2, "null")
    return shop


def configure_model(project, config):
    model = f"{{{{ config(materialized='incremental', {config}) }}}}"
    project.write_files({"models/trips.sql": model + NEW_ROWS})


@pytest.mark.parametrize(
    ("config", "flags", "publishes"),
    [
        ("{severity: warn}", "", True),
        ("{severity: warn}", "--warn-error", False),
        ("{error_if: '> 1'}", "", True),
        ("{where: id < 2}", "", True),
        ("{limit: 1}", "", False),
        ("{}", "--exclude not_null_trips_fare", True),
        ("{}", "--exclude-resource-type test", True),
        ("{}", "--select trips --fail-fast", False),
    ],
)
def test_only_a_selected_failing_test_blocks_publication(bad_batch, config, flags, publishes):
    bad_batch.write_files(make_fare_test_files(f"{{not_null: {{config: {config}}}}}"))
    bad_batch.run_command(f"build --audit {flags}", exit_code=0 if publishes else 1)
    assert fetch_ids(bad_batch) == ([1, 2] if publishes else [1])
    assert (read_statuses_by_name(bad_batch).get("not_null_trips_fare") == "fail") != publishes


@pytest.mark.parametrize(
    ("config", "command", "publishes"),
    [
        ("audit=true", "build", False),
        ("meta={'audit': true}", "build", False),
        ("meta={'audit': true}", "run", False),
        ("meta={'audit': true}", "run --exclude test_type:generic", True),
        ("meta={'audit': false}", "build --audit", True),
        ("meta={'audit': 'yearly'}", "build", True),
    ],
)
def test_the_config_takes_precedence_over_the_flag(bad_batch, config, command, publishes):
    configure_model(bad_batch, config)
    bad_batch.run_command(command, exit_code=[0, 1])
    assert read_statuses_by_name(bad_batch)["trips"] == ("success" if publishes else "error")
    assert fetch_ids(bad_batch) == ([1, 2] if publishes else [1])


def test_run_and_its_retry_take_no_tests_but_the_audits(bad_batch):
    configure_model(bad_batch, "audit=true")
    bad_batch.write_files(
        {"models/other.sql": "select 1 as id", "tests/no.sql": "from {{ ref('other') }}"}
    )
    bad_batch.run_command("run", exit_code=1)
    assert set(read_statuses_by_name(bad_batch)) == {
        "trips",
        "other",
        "unique_trips_id",
        "not_null_trips_fare",
    }
    bad_batch.execute_sql("update raw_trips set fare = 5")
    insert_source_rows(bad_batch, 2, 5)
    bad_batch.run_command("retry", exit_code=1)
    assert read_statuses_by_name(bad_batch) == {
        "trips": "error",
        "unique_trips_id": "fail",
        "not_null_trips_fare": "pass",
    }


def test_a_test_that_needs_a_downstream_node_runs_after_publishing(shop):
    shop.write_files(
        {
            "models/totals.sql": "select sum(fare) as fare from {{ ref('trips') }}",
            "tests/adds_up.sql": "from {{ ref('trips') }} a, {{ ref('totals') }} b where a.fare = b.fare",
        }
    )
    result = shop.run_command("build --audit", exit_code=1)
    assert result.contains("runs after publishing trips, as it needs the downstream node totals")
    assert (read_statuses_by_name(shop)["adds_up"], fetch_ids(shop)) == ("fail", [1])


def test_nodes_that_test_each_other_do_not_deadlock(project):
    def render_model_properties(name, other):
        test = f"{{relationships: {{arguments: {{to: ref('{other}'), field: id}}}}}}"
        return f"{{name: {name}, columns: [{{name: id, data_tests: [{test}]}}]}}"

    project.write_files({f"models/{name}.sql": TABLE + "select 1 as id" for name in "abc"})
    project.write_files(
        {
            "models/schema.yml": f"models: [{', '.join(map(render_model_properties, 'abc', 'bca', strict=True))}]",
            "tests/all.sql": "from {{ ref('a') }}, {{ ref('b') }}, {{ ref('c') }} where false",
        }
    )
    assert project.run_command("build --audit").contains("which is built later")
    assert sorted(read_statuses_by_name(project).values()) == ["pass"] * 4 + ["success"] * 3


def test_unauditable_nodes_are_reported(project):
    project.write_files(
        {
            "macros/own.sql": "{% materialization own, default %}{% call statement('main') %}"
            "select 1{% endcall %}{{ return({'relations': []}) }}{% endmaterialization %}",
            "models/custom.sql": "{{ config(materialized='own') }} select 1 as id",
            "models/shown.sql": "select 1 as id",
            "seeds/codes.csv": "id\n1\n",
            "tests/small.sql": "from {{ ref('codes') }} where id > 1",
        }
    )
    result = project.run_command("build --audit")
    for cause in ("a view", "a seed", "its materialization, 'own'"):
        assert result.contains(f"not audited, as {cause}")
    settings = "models: {+audit: true}\nseeds: {+meta: {audit: true}}"
    project.write_files(
        {
            "dbt_project.yml": project.read_file("dbt_project.yml") + settings,
            "seeds/codes.csv": "id\n2\n",
        }
    )
    assert project.run_command("build", exit_code=1).contains("custom cannot be audited")
    assert (read_statuses_by_name(project)["shown"], fetch_ids(project, "codes")) == (
        "success",
        [1],
    )


def test_each_test_is_reported_once(bad_batch):
    result = bad_batch.run_command("build --audit --log-format json", exit_code=1)
    events = [json.loads(line) for line in result.output.splitlines()]
    assert sorted(
        (event["data"]["node_info"]["node_name"], event["data"]["status"])
        for event in events
        if event["info"]["name"] == "LogTestResult"
    ) == [("not_null_trips_fare", "fail"), ("unique_trips_id", "pass")]


def test_the_file_keeps_text_as_text_and_no_secret(project):
    project.execute_sql(
        "create table raw_notes as select -1 as n, unnest(['=1+1', 'a,\"b\"', '', 'hunter22']) as note"
    )
    project.write_files(
        {
            "models/notes.sql": TABLE + "from raw_notes",
            "tests/empty.sql": "from {{ ref('notes') }}",
        }
    )
    project.run_command("build --audit", exit_code=1, env={"DBT_ENV_SECRET_WORD": "hunter22"})
    assert project.read_file("target/audit/notes.empty.csv").splitlines() == [
        '"n","note"',
        '-1,"\'=1+1"',
        '-1,"a,""b"""',
        '-1,""',
        '-1,"*****"',
    ]
    (project.root / "tests/empty.sql").unlink()
    project.run_command("build --audit")
    assert read_failing_rows(project) == {}


def test_stored_failures_keep_their_types_and_values(project):
    project.execute_sql(
        """create table raw_odd as select i, i / 3 as third, ['a, b', 'it''s', 'NULL', null] as words,
        {'at': timestamptz '2026-05-01 10:00:00.123456+02'} as event, '\\x00\\xff'::blob as bytes
        from range(2500) t(i)"""
    )
    project.write_files(
        {"models/odd.sql": TABLE + "from raw_odd", "tests/empty.sql": "from {{ ref('odd') }}"}
    )
    project.run_command("build --audit --store-failures", exit_code=1)
    stored = "main_dbt_test__audit.empty"
    assert project.fetch_rows(f"describe {stored}") == project.fetch_rows("describe raw_odd")
    assert (
        project.fetch_value(f"select count(*) from (from {stored} intersect from raw_odd)") == 2500
    )


def test_an_error_that_ends_the_transaction_publishes_nothing(bad_batch):
    bad_batch.write_files(
        make_fare_test_files("""{unique: {config: {where: "('x' || id)::int > 0"}}}""")
    )
    assert bad_batch.run_command("build --audit", exit_code=1).contains("Could not convert")
    assert fetch_ids(bad_batch) == [1]


def test_unpublished_batches_stay_pending(shop):
    shop.write_files(KINDS["microbatch"])
    shop.run_command("build")
    shop.execute_sql("insert into raw_trips select 2, null, taken_on from raw_trips")
    shop.run_command("build --audit", exit_code=1)
    shop.execute_sql("update raw_trips set fare = 20")
    shop.write_files(
        {"models/trips.sql": shop.read_file("models/trips.sql").replace("back=2", "back=0")}
    )
    shop.run_command("build --audit")
    assert fetch_ids(shop) == [1, 2]
