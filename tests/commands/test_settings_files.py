"""`.env` and `~/.dbt/user_settings.yml`."""

import json

import pytest

PRINT_VARIABLE = (
    "{% macro show() %}{{ print('value=' ~ tojson(env_var('X', 'unset'))) }}{% endmacro %}"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffX = two words # comment\r\n", "two words"),
        ("X=a#b", "a#b"),
        ("X= # comment", ""),
        ("X", "unset"),
        ("X=first\nexport 'X'=second", "second"),
        ('X="line\\none\n\\"two\\" \\q" # comment', 'line\none\n"two" \\q'),
        (r"X='it\'s \n'", r"it's \n"),
        ("A=file\nB=file\nX=${A}/${B}/${C:-default}/${C}/$A", "file/shell/default//$A"),
    ],
)
def test_dotenv_syntax(project, text, expected):
    project.write_files({".env": text.encode(), "macros/show.sql": PRINT_VARIABLE})
    result = project.run_command("run-operation show", env={"B": "shell"})
    assert f"value={json.dumps(expected)}\n" in result.output


def test_dotenv_reports_skipped_lines_without_their_values(project):
    text = 'A="hunter2 unclosed\nDRUMLIN_DUCKDB_LIBRARY=missing.so\nX=read\n'
    project.write_files({".env": text, "macros/show.sql": PRINT_VARIABLE})
    result = project.run_command("run-operation show")
    assert ".env:1: skipped" in result.output
    assert ".env:2: skipped: DRUMLIN_DUCKDB_LIBRARY" in result.output
    assert 'value="read"' in result.output
    assert "hunter2" not in result.output


def test_dotenv_sets_flags_and_its_secrets_are_masked(project):
    text = "DBT_ENV_SECRET_TOKEN=hunter2-token\nX=${DBT_ENV_SECRET_TOKEN}\nDBT_LOG_PATH=other_logs"
    project.write_files({".env": text, "macros/show.sql": PRINT_VARIABLE})
    result = project.run_command("run-operation show")
    assert 'value="*****"' in result.output
    assert "hunter2" not in (project.root / "other_logs/dbt.log").read_text()


def test_user_settings_have_the_lowest_precedence(project):
    environment = {"HOME": project.root / "home"}
    project.write_files({"home/.dbt/user_settings.yml": "flags: {warn_error: true}"})
    project.run_command("run -s missing", env=environment, exit_code=2)
    project.run_command("run -s missing --no-warn-error", env=environment)
    project.write_files(
        {"dbt_project.yml": "name: shop\nprofile: shop\nflags: {warn_error: false}"}
    )
    project.run_command("run -s missing", env=environment)


@pytest.mark.parametrize("text", ["flags: [fail_fast]", "flags: {fail_fast: perhaps}"])
def test_invalid_user_settings_are_rejected(project, text):
    project.write_files({"home/.dbt/user_settings.yml": text})
    result = project.run_command("parse", env={"HOME": project.root / "home"}, exit_code=2)
    assert "user_settings.yml" in result.output
