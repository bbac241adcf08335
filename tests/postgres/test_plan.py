"""`plan` and `verify` with PostgreSQL's data-modifying queries."""


def test_no_query_of_plan_or_verify_changes_stored_rows(project):
    project.execute_sql(
        "create table queue (id int); insert into queue values (1); create table by_cte (id int);"
        "create table by_function (id int); create function drain() returns setof int"
        " language sql as 'delete from queue returning id'"
    )
    config = "{{ config(materialized='incremental') }}"
    project.write_files(
        {
            "models/by_cte.sql": f"{config} with taken as (delete from queue returning id) select * from taken",
            "models/by_function.sql": f"{config} select drain() as id",
            "models/by_template.sql": "{% do run_query('select drain(); commit') %} select 1 as id",
        }
    )
    for flags in ("", "--full-refresh"):
        result = project.run_command(f"plan --rows {flags}")
        assert result.output.count("this command is read-only") == 3
        assert not result.contains("would fail")
    assert project.run_command("verify", exit_code=1).contains("ERROR=2")
    assert project.fetch_rows("select * from queue") == [(1,)]
