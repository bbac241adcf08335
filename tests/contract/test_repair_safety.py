"""A repair leaves a table as a run would, or changes nothing."""

from datetime import UTC, datetime, timedelta

import pytest

from contract.test_verify_tables import read_saved_rows, render_model
from support.columns import get_helper_names

MASK = "update {{ this }} set email = 'masked'"
MACROS = """
{% macro mask(table) %} update {{ table }} set email = 'masked' {% endmacro %}
{% macro mask_now(table) %}
  {% if execute %}{% do run_query(mask(table)) %}{% do adapter.commit() %}{% endif %}
{% endmacro %}
{% macro log_run() %} insert into run_log values (1) {% endmacro %}"""
PROJECT = "name: shop\nversion: '1.0'\nprofile: shop\n"


@pytest.fixture
def users(project):
    project.execute_sql(
        "create table raw (id int, email varchar); insert into raw values (2, 'b@x')"
    )
    project.write_files({"macros/hooks.sql": MACROS})
    return project


def test_a_repair_never_undoes_a_hook(users):
    hooks = {
        "plain": f'post_hook="{MASK}"',
        "by_macro": 'post_hook="{{ mask(this) }}"',
        "while_rendering": 'post_hook="{{ mask_now(this) }}"',
        "if_incremental": f'pre_hook="{{% if is_incremental() %}}{MASK}{{% endif %}}"',
        "by_command": f"post_hook=\"{{% if flags.WHICH == 'run' %}}{MASK}{{% endif %}}\"",
        "from_project": "",
        "at_run_end": "",
    }
    users.write_files(
        {
            f"models/{name}.sql": render_model(f"unique_key='id', {hook}")
            for name, hook in hooks.items()
        }
    )
    users.write_files(
        {
            "dbt_project.yml": f'{PROJECT}models: {{shop: {{from_project: {{+post-hook: "{MASK}"}}}}}}\n'
            "on-run-end: \"{{ mask(target.schema ~ '.at_run_end') }}\""
        }
    )
    users.run_command("run")
    users.run_command("run")
    assert users.run_command("verify", exit_code=1).contains("--repair is rejected")
    result = users.run_command("verify --repair --delete", exit_code=1)
    assert result.output.count("a repair runs no hooks") == len(hooks)
    for name in hooks:
        assert users.fetch_rows(f"select * from {name}") == [(2, "masked")], name


def test_hooks_that_change_no_row_allow_a_repair(users):
    users.execute_sql("create table run_log (id int)")
    hooks = """pre_hook="{{ log_run() }}", post_hook="comment on table {{ this }} is 'update'" """
    users.write_files({"models/users.sql": render_model(f"unique_key='id', {hooks}")})
    users.run_command("run")
    users.execute_sql("insert into raw values (1, 'a@x')")
    users.run_command("verify --repair")
    assert users.fetch_value("select count(*) from users") == 2
    assert users.fetch_value("select count(*) from run_log") == 1


def test_a_changed_row_without_a_key_is_stored_once(users):
    users.write_files({"models/users.sql": render_model("")})
    users.run_command("run")
    users.execute_sql("update raw set email = 'new'")
    for flags in ("", "--where \"email = 'new'\"", "--where \"email = 'new'\" --delete"):
        assert users.run_command(f"verify --repair {flags}", exit_code=1).contains("no unique_key")
        assert users.fetch_rows("select * from users") == [(2, "b@x")]
    users.run_command("verify --repair --delete --where 'id = 2'")
    users.execute_sql("insert into raw values (1, 'a@x')")
    users.run_command("verify --repair --where 'id = 1'")
    assert users.fetch_rows("select * from users order by id") == [(1, "a@x"), (2, "new")]


def test_a_repair_never_replaces_a_newer_change(project):
    project.execute_sql(
        "create table raw (id int, version int); insert into raw values (1, 1), (1, 2), (2, 1)"
    )
    project.write_files(
        {"models/latest.sql": render_model("unique_key='id', meta={'keep_latest_by': 'version'}")}
    )
    project.run_command("run")
    project.execute_sql("delete from raw where version = 2; insert into raw values (2, 3)")
    assert project.run_command("verify --repair", exit_code=1).contains(
        "1 stored row with an older change"
    )
    assert project.fetch_rows("select * from latest order by id") == [(1, 2), (2, 1)]
    project.run_command("verify --repair --where 'id = 2'")
    assert project.fetch_rows("select * from latest order by id") == [(1, 2), (2, 3)]


def test_a_microbatch_is_rebuilt_with_the_latest_change_of_each_key(project):
    first, second = (datetime.now(UTC).date() - timedelta(days) for days in (2, 1))
    project.execute_sql(
        "create table raw (id int, version int, seen timestamp);"
        f"insert into raw values (1, 2, '{first}'), (1, 3, '{first}'), (1, 1, '{second}')"
    )
    batching = (
        f"incremental_strategy='microbatch', event_time='seen', batch_size='day', begin='{first}'"
    )
    config = f"{batching}, unique_key='id', meta={{'keep_latest_by': 'version'}}"
    project.write_files({"models/latest.sql": render_model(config, tail="")})
    project.run_command("run")
    assert project.run_command("verify --repair").contains("matches a rebuild, 1 row")


def test_columns_named_like_helper_columns(project):
    names = get_helper_names()
    day = datetime.now(UTC).date() - timedelta(days=1)
    columns = f"cast('{day}' as timestamp) as seen, " + ", ".join(f"id as {name}" for name in names)
    project.execute_sql("create table ids (id int); insert into ids values (1), (2), (3)")
    project.execute_sql(f"create table raw as select id, {columns} from ids")
    microbatch = (
        f"incremental_strategy='microbatch', event_time='seen', batch_size='day', begin='{day}'"
    )
    models = {
        "keyed": "unique_key='_drumlin_group'",
        "bare": "",
        "batched": f"{microbatch}, unique_key='id'",
    }
    project.write_files(
        {f"models/{name}.sql": render_model(config, tail="") for name, config in models.items()}
    )
    project.run_command("run")
    project.run_command("verify")
    for name in models:
        project.execute_sql(
            f"delete from {name} where id = 1; insert into {name} select * from raw where id = 2;"
            f"update {name} set _drumlin_copy = 0, _drumlin_field_1 = 0, rowid = 0 where id = 3"
        )
    project.run_command("verify --repair --delete")
    for name in models:
        assert project.fetch_rows(f"select * from {name} order by id") == project.fetch_rows(
            "select * from raw order by id"
        )
    assert sorted(row["_drumlin_copy"] for row in read_saved_rows(project)) == ["0"] * 3 + ["2"] * 3


def test_saved_rows_hold_no_formula_and_are_recoverable(project):
    texts = ["=1+1", " +1", "-1+1", "@sum(a1)", "'=quoted", "-1.5", "plain"]
    rows = ", ".join(
        f"""({index}, '{text.replace("'", "''")}')""" for index, text in enumerate(texts)
    )
    project.execute_sql(
        f'create table raw (id int, "=note" varchar); insert into raw values {rows}'
    )
    project.write_files({"models/notes.sql": render_model("unique_key='id'")})
    project.run_command("run")
    project.execute_sql("""update raw set "=note" = null""")
    project.run_command("verify --repair")
    cells = {int(row["id"]): row["'=note"] for row in read_saved_rows(project)}
    assert [cells[index].removeprefix("'") for index in range(len(texts))] == texts
    assert {cell for cell in cells.values() if not cell.startswith("'")} == {"-1.5", "plain"}


def test_verify_without_repair_runs_no_write(users):
    users.write_files({"models/users.sql": render_model("")})
    users.run_command("run")
    users.write_files({"models/users.sql": render_model("sql_header='delete from raw;'")})
    assert users.run_command("verify", exit_code=1).contains("did not run: delete from raw")
    assert users.fetch_value("select count(*) from raw") == 1
