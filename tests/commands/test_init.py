import os
import re
import subprocess
from pathlib import Path

import pytest

from support import Project


@pytest.fixture
def home(project: Project) -> dict[str, Path]:
    """An empty directory, which is also a home with no .dbt in it."""
    for name in ("dbt_project.yml", "profiles.yml"):
        (project.root / name).unlink()
    return {"HOME": project.root}


def test_the_new_project_builds_and_its_readme_is_accurate(project: Project, home) -> None:
    assert project.run_command("init orchard", env=home).contains("cd orchard drumlin build")
    project.root /= "orchard"
    assert project.run_command("build --warn-error", env=home).contains("ERROR=0")
    assert {"model.orchard.orders", "snapshot.orchard.customers_history"} <= set(
        project.read_statuses()
    )

    [second_day] = re.findall(r"```sh\n(.*?)```", project.read_file("README.md"), re.DOTALL)
    script = f'drumlin() {{ "{project.executable}" "$@"; }}\n{second_day}'
    variables = {"PATH": os.environ["PATH"], "HOME": str(home["HOME"])}
    output = subprocess.check_output(
        ["sh", "-ec", script], cwd=project.root, env=variables
    ).decode()
    assert re.search(r"incremental model main.orders .*\[1 inserted", output)
    assert re.search(r"Ana +\| Lisbon +\| \d{4}-", output)
    assert re.search(r"Ana +\| Porto +\| +\|", output)


@pytest.mark.parametrize("name", ["null", "main", "_1", "config", "ref", "target", "orders"])
def test_a_name_with_another_meaning_builds_too(project: Project, home, name: str) -> None:
    project.run_command(["init", name], env=home)
    project.root /= name
    project.run_command("build", env=home)


@pytest.mark.parametrize("name", ["", "my-shop", "1st", "../up", "a/b", "a b", ".", "café", "dbt"])
def test_a_bad_name_is_rejected(project: Project, home, name: str) -> None:
    assert project.run_command(["init", name], exit_code=2).contains("name")
    assert not list(project.root.iterdir())


def test_nothing_is_overwritten(project: Project, home) -> None:
    project.write_files({"taken/README.md": "mine", "file": "mine"})
    (project.root / "link").symlink_to("nowhere")
    for name in ("taken", "file", "link"):
        assert project.run_command(["init", name], exit_code=2).contains("already exists")
    assert [path.name for path in (project.root / "taken").iterdir()] == ["README.md"]
    assert project.read_file("taken/README.md") == project.read_file("file") == "mine"

    (project.root / "empty").mkdir()
    project.run_command("init empty")
    assert (project.root / "empty/dbt_project.yml").exists()


def test_an_existing_user_profile_is_not_shadowed(project: Project) -> None:
    project.run_command("init orchard --profile shop")
    assert not (project.root / "orchard/profiles.yml").exists()
    assert not (project.root / "logs").exists()
    project.run_command("build --project-dir orchard")
    assert project.fetch_value("select count(*) from orders") == 4
