"""A node commits its rows whatever transaction control its hooks contain."""

import json

import pytest

INSERT = "insert into {{ this }} values (2)"
ATOMIC_FUNCTION = "create function main.get_one() returns int begin atomic select 1; end"


@pytest.mark.parametrize(
    ("post_hooks", "expected_ids"),
    [
        (["savepoint x", INSERT, "rollback to x"], [1]),
        (["savepoint x", INSERT, "rollback work to x"], [1]),
        (["savepoint x", INSERT, "rollback transaction to savepoint x"], [1]),
        (["commit and chain", INSERT], [1, 2]),
        ([f"end transaction and chain; {INSERT}"], [1, 2]),
        (["commit", "begin", "abort and chain", INSERT], [1, 2]),
        (["commit and no chain", INSERT], [1, 2]),
        (["commit", "start transaction", INSERT], [1, 2]),
        (["commit", "begin not deferrable", INSERT], [1, 2]),
        ([ATOMIC_FUNCTION, INSERT], [1, 2]),
    ],
)
def test_rows_are_committed_after_transaction_control_in_a_hook(project, post_hooks, expected_ids):
    config = f"config(materialized='table', post_hook={json.dumps(post_hooks)})"
    project.write_files({"models/a.sql": f"{{{{ {config} }}}} select 1 as id"})
    project.run_command("run")
    assert [row[0] for row in project.fetch_rows("select id from a order by id")] == expected_ids
