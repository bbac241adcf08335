"""examples/github-actions: its workflow's own commands, on a real repository and server."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from support import Project
from support.postgres import Postgres
from support.project import COMMAND_TIMEOUT_SECONDS, ENVIRONMENT
from tools.postgres import HOST, Server
from tools.toolchain import ROOT

EXAMPLE = ROOT / "examples/github-actions"
WORKFLOW = yaml.safe_load((EXAMPLE / ".github/workflows/pull-request.yml").read_text())
JOB = WORKFLOW["jobs"]["build"]
EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")
INSTALL = "Install drumlin"  # the one `run` step that is skipped: the build under test is on PATH

RAW = """
    create schema raw;
    create table raw.customers as select 1 as id, 'building' as segment;
    create table raw.orders as select 1 as id, 1 as customer_id, 30 as amount"""
UPPERCASE_CHANGE = {
    "models/stg_customers.sql": "select id, upper(segment) as segment"
    " from {{ source('raw', 'customers') }}"
}


def render_assertion_query(query: str) -> str:
    return f"select 1 where ({query}) is not true"


class Repository:
    """The example in git, built once as production, and pull request 7 against it."""

    def __init__(self, directory: Path, executable: Path, database: Postgres) -> None:
        self.database, self.temporary = database, directory / "runner"
        self.project = Project(directory / "checkout", executable, database)
        shutil.copytree(EXAMPLE, self.project.root, dirs_exist_ok=True)
        outputs = {"prod": database.get_profile() | {"schema": "shop"}}
        self.project.write_files({"profiles.yml": yaml.safe_dump({"shop": {"outputs": outputs}})})
        (self.temporary / "bin").mkdir(parents=True)
        (self.temporary / "bin/drumlin").symlink_to(executable)
        (self.temporary / "bin/python").symlink_to(sys.executable)
        self.variables = ENVIRONMENT | {
            "GIT_CONFIG_NOSYSTEM": "1",
            "GITHUB_STEP_SUMMARY": str(self.temporary / "summary.md"),
            "HOME": str(self.temporary),
            "PATH": f"{self.temporary / 'bin'}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(self.temporary),
        }
        self.run_git("init", "--initial-branch=main")
        self.create_commit()
        database.execute_sql(RAW)
        self.project.run_command("build --target prod")

    def run_git(self, *arguments: str) -> None:
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        subprocess.run(
            command, cwd=self.project.root, env=self.variables, capture_output=True, check=True
        )

    def create_commit(self) -> None:
        self.run_git("add", "--all")
        self.run_git("commit", "--allow-empty", "--message=Change")

    def propose_change(self, files: dict[str, str]) -> None:
        """Leave the trial merge checked out, as actions/checkout does."""
        self.run_git("switch", "--create", "change")
        self.project.write_files(files)
        self.create_commit()
        self.run_git("switch", "--detach", "main")
        self.run_git("merge", "--no-ff", "--no-edit", "change")

    def run_workflow(self, action: str = "synchronize", number: object = 7) -> tuple[list, str]:
        """The names of the steps that failed, and the output. An unknown expression is an error."""
        context = {
            "github.event.pull_request.number": number,
            "github.workspace": self.project.root,
            "secrets.PULL_REQUESTS_PASSWORD": self.database.server.password,
            "vars.PGDATABASE": self.database.name,
            "vars.PGHOST": HOST,
            "vars.PGPORT": self.database.server.port,
        }
        failed, output = [], ""
        for step in JOB["steps"]:
            if "run" not in step or step["name"] == INSTALL:
                continue
            should_continue = action != "closed" and not failed
            if not {"always()": True, "github.event.action != 'closed'": should_continue}[
                step["if"]
            ]:
                continue
            variables = {
                name: EXPRESSION.sub(lambda match: str(context[match[1]]), text)
                for name, text in (JOB["env"] | step.get("env", {})).items()
            }
            process = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=self.project.root,
                env=self.variables | variables,
                capture_output=True,
                text=True,
                timeout=COMMAND_TIMEOUT_SECONDS,
                check=False,
            )
            output += process.stdout + process.stderr
            failed += [step["name"]] if process.returncode else []
        print(output)
        return failed, output

    def fetch_contents(self) -> dict[str, list]:
        """Each schema's relations, with their identities and rows."""
        schemas = """select nspname, oid from pg_namespace
            where nspname !~ '^pg_' and nspname <> 'information_schema'"""
        relations = """select oid, oid::regclass::text from pg_class
            where relnamespace = {} and relkind in ('r', 'v') order by 1"""
        with closing(self.database.open_connection("admin")) as connection:

            def fetch_rows(query: str) -> list:
                cursor = connection.cursor()
                cursor.execute(query)
                return list(cursor)

            return {
                schema: [
                    (oid, name, fetch_rows(f"select stored::text from {name} as stored order by 1"))
                    for oid, name in fetch_rows(relations.format(number))
                ]
                for schema, number in fetch_rows(schemas)
            }

    def create_leftovers(self, statements: str) -> None:
        with closing(self.database.open_connection("pull_requests")) as connection:
            connection.cursor().execute(statements)


@pytest.fixture
def repository(
    tmp_path: Path, executable: Path, server: Server, warehouse: Postgres
) -> Iterator[Repository]:
    password = f"alter role pull_requests password '{server.password}'"
    server.execute_sql((EXAMPLE / "ci/role.sql").read_text(), password, database=warehouse.name)
    yield Repository(tmp_path, executable, warehouse)
    server.execute_sql("drop owned by pull_requests cascade", database=warehouse.name)
    server.execute_sql("drop role pull_requests")


def test_changes_and_their_snapshot_are_built_apart_and_then_dropped(
    repository: Repository,
) -> None:
    repository.create_leftovers("create schema pr_70; create table pr_70.orders as select 1 as id")
    before = repository.fetch_contents()
    assert [name for _, name, _ in before["history"]].count("history.snap_customers") == 1
    repository.create_leftovers(
        """create schema pr_7_marts;
        create table pr_7_marts.orders as select 1 as id, 1 as customer_id, 999 as amount"""
    )
    repository.propose_change(
        UPPERCASE_CHANGE
        | {
            "tests/own_history.sql": render_assertion_query(
                "select segment = 'BUILDING' from {{ ref('snap_customers') }}"
            ),
            "tests/reads_production.sql": render_assertion_query(
                "select amount = 30 and segment = 'BUILDING' from {{ ref('revenue') }}"
            ),
            "models/odd.sql": """{{ config(schema='The "A" Team') }} select 1 as id""",
        }
    )
    failed, output = repository.run_workflow()
    assert failed == []
    assert output.count("OK snapshotted pr_7_history.snap_customers") == 2
    assert "OK created sql table model pr_7_marts.revenue" in output
    assert "PASS own_history" in output and "PASS reads_production" in output
    assert "incremental model" not in output
    summary = (repository.temporary / "summary.md").read_text()
    assert "| `revenue` | different |" in summary and "'BUILDING'" in summary
    assert 'Dropped pr_7_The "A" Team' in output
    assert repository.fetch_contents() == before


def test_an_error_in_an_incremental_branch_fails_and_is_cleaned_up(repository: Repository) -> None:
    before = repository.fetch_contents()
    duplicating_sql = repository.project.read_file("models/orders.sql").replace("id >", "id >=")
    repository.propose_change({"models/orders.sql": duplicating_sql})
    failed, output = repository.run_workflow()
    assert failed == ["Build and test the changes"]
    assert re.search("PASS unique_orders_id.*FAIL 1 unique_orders_id", output, re.DOTALL)
    assert repository.fetch_contents() == before


def test_nodes_bound_for_other_schemas_stop_it_before_anything_is_built(
    repository: Repository,
) -> None:
    before = repository.fetch_contents()
    fixed = re.sub(
        r"target_schema: .*",
        "target_schema: history",
        repository.project.read_file("dbt_project.yml"),
    )
    naming_macro = """{% macro generate_schema_name(name, node) -%}
        {{ name or target.schema }}{%- endmacro %}"""
    other_database_model = "{{ config(database='other') }} select 1 as id"
    repository.propose_change(
        UPPERCASE_CHANGE
        | {
            "dbt_project.yml": fixed,
            "macros/name.sql": naming_macro,
            "models/far.sql": other_database_model,
        }
    )
    failed, output = repository.run_workflow()
    assert failed == ["Check that every change stays in the pull request's schemas"]
    database = repository.database.name
    assert dict(re.findall(r"\.(\w+) would be built in (\S+)", output)) == {
        "far": "other.pr_7",
        "revenue": f"{database}.marts",
        "snap_customers": f"{database}.history",
    }
    assert repository.fetch_contents() == before


def test_a_hook_that_names_production_is_denied(repository: Repository) -> None:
    before = repository.fetch_contents()
    hook = "{{ config(post_hook='delete from history.snap_customers') }} select 1 as id"
    repository.propose_change({"models/careless.sql": hook})
    failed, output = repository.run_workflow()
    assert failed == ["Build and test the changes"]
    assert "permission denied for table snap_customers" in output
    assert repository.fetch_contents() == before


def test_a_change_to_no_model_builds_nothing(repository: Repository) -> None:
    repository.propose_change({"README.md": "Other words"})
    failed, output = repository.run_workflow()
    assert failed == []
    assert "START" not in output


def test_closing_drops_leftovers_even_if_the_project_does_not_parse(repository: Repository) -> None:
    before = repository.fetch_contents()
    repository.create_leftovers(
        "create schema pr_7; create view pr_7.v as select * from raw.orders"
    )
    repository.propose_change({"models/broken.sql": "{{ ref( }}"})
    assert repository.run_workflow("closed")[0] == []
    assert repository.fetch_contents() == before


def test_cleaning_up_rejects_a_schema_without_a_number(repository: Repository) -> None:
    repository.create_leftovers("create schema pr_")
    failed, output = repository.run_workflow("closed", number="")
    assert failed == ["Drop the pull request's schemas"]
    assert "pr_ is not a pull request's schema" in output
    assert "pr_" in repository.fetch_contents()


def test_no_expression_is_written_into_a_script() -> None:
    assert [step for step in JOB["steps"] if "${{" in step.get("run", "")] == []
    assert WORKFLOW["permissions"] == {"contents": "read"}
