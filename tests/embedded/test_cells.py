"""Values that Python's types cannot hold reach templates as text, never as another value."""

CELLS = {
    "date '12345-01-01'": "12345-01-01",
    "date '0044-03-15 (BC)'": "0044-03-15 (BC)",
    "timestamp '20000-01-01'": "20000-01-01 00:00:00",
    "date 'infinity'": "9999-12-31",
    "'infinity'::timestamp_ns": "9999-12-31 23:59:59.999999",
    "'1969-12-31 23:59:59.9999999'::timestamp_ns": "1969-12-31 23:59:59.999999",
    "interval 1200000000 month": "100000000 years",
    "time '24:00'": "24:00:00",
    "timetz '10:00:01.5+02'": "10:00:01.5+02",
    "'101'::bit": "101",
    "'two'::varchar::union(a int, b varchar)": "two",
}


def test_cells_keep_their_values(project):
    query = "select " + ", ".join(f"{sql} as c{index}" for index, sql in enumerate(CELLS))
    project.write_files(
        {
            "macros/m.sql": f"""{{% macro m() %}}
            {{{{ print(run_query("{query}")[0] | join('|')) }}}}{{% endmacro %}}"""
        }
    )
    assert project.run_command("run-operation m -q").output.strip().split("|") == list(
        CELLS.values()
    )
