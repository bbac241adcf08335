"""The settings of dbt-postgres that no other test covers. See tests/settings/inventory.yml."""

import socket
import subprocess

import pytest

from tools.postgres import HOST
from tools.toolchain import BIN

QUERY = "show --inline 'select 1 as id'"


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"sslmode": "sometimes"}, "sslmode"),
        ({"keepalives_idle": "often"}, "often"),
        ({"connect_timeout": "soon"}, "connect_timeout"),
        ({"retries": "twice"}, "retries"),
    ],
)
def test_a_connection_setting_is_validated(project, settings, error):
    project.write_profile(**{"retries": 0} | settings)
    assert project.run_command(QUERY, exit_code=(1, 2)).contains(error)


def test_application_name_reaches_the_server(project):
    project.write_profile(application_name="nightly")
    assert project.run_command(
        ["show", "--inline", "select current_setting('application_name')"]
    ).contains("nightly")


@pytest.mark.parametrize("field", ["sslrootcert", "sslcert", "sslkey"])
def test_a_tls_file_is_read_from_the_configured_path(project, field):
    """The server only agrees to TLS, after which libpq reads the files."""
    project.write_files({"invalid.pem": "not a certificate"})
    settings = {field: "invalid.pem"}
    if field == "sslkey":
        subprocess.run(
            [BIN / "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
             "-keyout", "key.pem", "-out", "cert.pem"],
            cwd=project.root, check=True, capture_output=True,
        )  # fmt: skip
        settings["sslcert"] = "cert.pem"
    with socket.create_server((HOST, 0)) as listener:
        listener.settimeout(60)
        port = listener.getsockname()[1]
        project.write_profile(host=HOST, port=port, sslmode="require", retries=0, **settings)
        with project.start_command(QUERY) as process, listener.accept()[0] as connection:
            connection.recv(8)
            connection.sendall(b"S")
            output, _ = process.communicate()
    assert process.returncode != 0
    assert "invalid.pem" in output or (field == "sslkey" and "private key file" in output)


def test_volatility_marks_a_function(project):
    project.write_files(
        {
            "functions/one.sql": "select 1",
            "functions/one.yml": """functions: [{name: one, returns: {data_type: int},
                config: {type: scalar, volatility: deterministic}}]""",
        }
    )
    project.run_command("build")
    assert project.fetch_value("select provolatile from pg_proc where proname = 'one'") == "i"


@pytest.mark.parametrize(("alias_types", "exit_code"), [(True, 0), (False, 1)])
def test_alias_types_translates_a_contracts_types(project, alias_types, exit_code):
    contract = {"enforced": True, "alias_types": alias_types}
    project.write_files(
        {
            "models/one.sql": f"{{{{ config(materialized='table', contract={contract}) }}}}"
            "select 'a' as label",
            "models/one.yml": "models: [{name: one, columns: [{name: label, data_type: string}]}]",
        }
    )
    project.run_command("run", exit_code=exit_code)
