"""A node is reused exactly when nothing that it depends on has changed."""

import yaml

TABLE = "{{ config(materialized='table', meta={'refresh_mode': 'full'}) }}"
ORDERS = """create table orders (id integer, shop integer, amount integer, note varchar);
    insert into orders values (1, 1, 10, 'a'), (2, 1, 20, 'b'), (3, 2, 30, null)"""
SHOP = {
    "models/sources.yml": "sources: [{name: main, tables: [{name: orders}]}]",
    "models/staged.sql": "select * from {{ source('main', 'orders') }}",
    "models/totals.sql": TABLE
    + "select shop, sum(amount) as total from {{ ref('staged') }} group by shop",
    "models/largest.sql": TABLE + "select max(total) as total from {{ ref('totals') }}",
    "tests/positive.sql": "select * from {{ ref('totals') }} where total < 0",
    "seeds/rates.csv": "rate\n2\n",
}


def list_executed_nodes(project, arguments="build", **options):
    project.run_command(arguments, **options)
    return {name for name, kind in project.read_refresh_kinds().items() if kind != "reused"}


def build_shop(project):
    project.execute_sql(ORDERS)
    project.write_files(SHOP)
    assert len(list_executed_nodes(project)) == 5


def test_each_change_runs_only_the_nodes_that_it_affects(project, warehouse_type):
    build_shop(project)
    assert list_executed_nodes(project) == set()
    # Snowflake reports when a table changed, but not whether its rows are the same.
    compares_rows = warehouse_type != "snowflake"
    readers = {"totals", "largest", "positive"}

    project.execute_sql("update orders set note = 'c'")
    assert list_executed_nodes(project) == (set() if compares_rows else readers)
    project.execute_sql("update orders set amount = 30 - amount where shop = 1")
    project.execute_sql("insert into orders values (4, 1, 0, null)")
    assert list_executed_nodes(project) == ({"totals"} if compares_rows else readers)
    project.execute_sql("update orders set amount = 50 where id = 3")
    assert list_executed_nodes(project) == readers
    assert project.fetch_value("select total from largest") == 50

    project.write_files({"seeds/rates.csv": "rate\n3\n"})
    project.execute_sql("delete from largest")
    assert list_executed_nodes(project) == {"rates", "largest"}
    assert project.fetch_rows("select rate, total from rates, largest") == [(3, 50)]
    assert len(list_executed_nodes(project, "build --full-refresh")) == 5
    assert list_executed_nodes(project) == set()
    assert len(list_executed_nodes(project, "build --no-reuse")) == 5


def test_a_child_follows_a_parent_that_was_built_without_it(project):
    build_shop(project)
    project.execute_sql("update orders set amount = 50 where id = 3")
    project.run_command("run -s totals")
    assert list_executed_nodes(project) == {"largest", "positive"}
    assert project.fetch_value("select total from largest") == 50


def test_a_view_is_read_by_its_stored_definition(project):
    build_shop(project)
    project.execute_sql("create or replace view staged as select * from orders where id < 0")
    project.run_command("run -s totals")
    assert project.fetch_rows("select * from totals") == []
    assert "staged" in list_executed_nodes(project)
    assert project.fetch_value("select total from largest") == 30


def test_an_empty_build_is_not_taken_for_a_real_one(project):
    build_shop(project)
    project.run_command("build --empty")
    project.run_command("build")
    assert project.fetch_rows("select rate, total from rates, largest") == [(2, 30)]


def test_a_hook_that_writes_an_input_is_seen_in_the_same_command(project):
    build_shop(project)
    hook = "update main.orders set amount = amount + 1"
    project.write_files(
        {
            "models/before.sql": TABLE + "select sum(amount) as total from main.orders",
            "models/writer.sql": f"{{{{ config(post_hook='{hook}') }}}}"
            "select * from {{ ref('before') }}",
            "models/after.sql": TABLE
            + "-- {{ ref('writer') }}\nselect sum(amount) as total from main.orders",
        }
    )
    for total in (60, 63):
        assert list_executed_nodes(project, "run -s before+") == {"before", "writer", "after"}
        assert project.fetch_rows("select before.total, after.total from before, after") == [
            (total, total + 3)
        ]


def test_only_a_passing_test_without_stored_failures_is_reused(project):
    project.execute_sql(ORDERS)
    none, some = "select id from main.orders where id < 0", "select id from main.orders"
    project.write_files(
        {
            "models/anchor.sql": "select 1 as id",
            "tests/passes.sql": none,
            "tests/tolerates.sql": "{{ config(warn_if='> 5', error_if='> 5') }}" + some,
            "tests/warns.sql": "{{ config(severity='warn') }}" + some,
            "tests/stores.sql": "{{ config(store_failures=true) }}" + none,
            "tests/volatile.sql": none + " and current_date > date '2020-01-01'",
        }
    )
    project.run_command("build")
    assert list_executed_nodes(project, "test") == {"warns", "stores", "volatile"}
    project.write_files({"tests/tolerates.sql": "{{ config(error_if='> 2') }}" + some})
    project.run_command("test -s tolerates", exit_code=1)


def test_a_node_with_history_is_reused_only_after_a_run_that_wrote_nothing(project):
    project.execute_sql(ORDERS)
    snapshot = {"strategy": "check", "unique_key": "id", "check_cols": ["amount"]}
    project.write_files(
        {
            "models/appended.sql": "{{ config(materialized='incremental') }}"
            "select id from main.orders",
            "models/filtered.sql": "{{ config(materialized='incremental') }}"
            "select id from main.orders {% if is_incremental() %}"
            "where id > (select max(id) from {{ this }}){% endif %}",
            "models/sources.yml": SHOP["models/sources.yml"],
            "snapshots/history.yml": yaml.safe_dump(
                {
                    "snapshots": [
                        {"name": "history", "relation": "source('main', 'orders')"}
                        | {"config": snapshot}
                    ]
                }
            ),
        }
    )
    everything = {"appended", "filtered", "history"}
    assert [list_executed_nodes(project) for _ in range(3)] == [everything] * 2 + [{"appended"}]
    assert project.fetch_value("select count(*) from appended") == 9
    project.execute_sql("delete from filtered where id = 3; delete from history where id = 3")
    assert list_executed_nodes(project) == everything
    assert project.fetch_rows("select count(*) from filtered, history") == [(9,)]


def test_a_changed_description_is_persisted(project):
    project.write_files(
        {
            "models/one.sql": "{{ config(materialized='table', persist_docs={'relation': true}) }}"
            "select 1 as id"
        }
    )
    for description, expected in [("first", {"one"}), ("first", set()), ("second", {"one"})]:
        project.write_files(
            {"models/one.yml": f"models: [{{name: one, description: {description}}}]"}
        )
        assert list_executed_nodes(project) == expected
    project.execute_sql("comment on table one is 'other'")
    assert list_executed_nodes(project) == {"one"}


def test_a_reused_node_repeats_its_warnings(project):
    project.write_files(
        {
            "models/one.sql": "{{ config(materialized='table', persist_docs={'columns': true}) }}"
            "select 1 as id",
            "models/one.yml": "models: [{name: one, columns: [{name: absent, description: x}]}]",
        }
    )
    project.run_command("run")
    assert project.run_command("run").contains("not present in the database: absent")
    assert project.read_refresh_kinds() == {"one": "reused"}
    project.run_command("run --warn-error", exit_code=1)


def test_a_query_that_follows_the_physical_row_order_is_not_reused(project, warehouse_type):
    project.execute_sql(ORDERS)
    numbered = "select id, row_number() over (order by {}) as position from main.orders"
    queries = {"constant": numbered.format("1"), "subquery": numbered.format("(select null)")}
    if warehouse_type != "snowflake":
        queries["listed"] = "select array(select id from main.orders) as ids"
    project.write_files({f"models/{name}.sql": TABLE + query for name, query in queries.items()})
    project.write_files({"models/sorted.sql": TABLE + numbered.format("id")})
    project.run_command("build")
    assert list_executed_nodes(project) == set(queries)


def build_feed_with_superseded_row(project, delete_when):
    project.execute_sql(
        """create table changes (id integer, lsn integer, op varchar);
        insert into changes values (1, 30, 'D'), (2, 10, 'I')"""
    )
    meta = {"keep_latest_by": "lsn", "delete_when": delete_when}
    project.write_files(
        {
            "models/plans.sql": "{{ config(materialized='incremental', unique_key='id', "
            f"incremental_strategy='merge', meta={meta}) }}}} select * from main.changes"
        }
    )
    project.run_command("build")
    project.execute_sql("delete from changes; insert into changes values (1, 20, 'U')")
    project.run_command("build")


def test_a_change_feed_depends_on_its_tombstones(project):
    build_feed_with_superseded_row(project, "op = 'D'")
    assert list_executed_nodes(project) == set()
    project.execute_sql("delete from _drumlin_tombstones_plans")
    project.run_command("build")
    assert project.fetch_rows("select * from plans where id = 1") == [(1, 20, "U")]


def test_a_change_feed_with_a_volatile_condition_is_not_reused(project):
    build_feed_with_superseded_row(project, "op = 'D' or current_date < date '2020-01-01'")
    assert list_executed_nodes(project) == {"plans"}


def test_a_column_rename_is_applied_to_an_otherwise_unchanged_model(project):
    model = (
        "{{ config(materialized='incremental') }} select id, id as %s from main.orders"
        "{%% if is_incremental() %%} where id < 0 {%% endif %%}"
    )
    project.execute_sql(ORDERS)
    project.write_files({"models/kept.sql": model % "old_name"})
    project.run_command("build")
    project.write_files({"models/kept.sql": model % "old_name, id as new_name"})
    project.run_command("build")
    column = "{name: new_name, config: {meta: {renamed_from: old_name}}}"
    project.write_files({"models/kept.yml": f"models: [{{name: kept, columns: [{column}]}}]"})
    project.run_command("build")
    assert project.fetch_value("select sum(new_name) from kept") == 6
