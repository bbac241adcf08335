"""Logging in. Methods that would contact anything but the account are in tests/unit/warehouse."""

import os
import subprocess

import pytest

from tools.toolchain import BIN

SWITCHES = ("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "SF_DISABLE_MINICORE")


def fetch_last_login(project, emulator, **settings):
    project.write_files({"models/one.sql": "select 1 as id"})
    project.write_profile(**settings)
    project.run_command("run")
    return emulator.fetch_log("login")[-1]["login"]


def test_the_profile_reaches_the_login_and_nothing_else_is_posted(project, emulator):
    login = fetch_last_login(project, emulator, query_tag="it's nightly")
    assert (login["roleName"], login["warehouse"]) == ("builder", "usual")
    assert login["SESSION_PARAMETERS"]["QUERY_TAG"] == "it's nightly"
    assert emulator.fetch_log("other") == []


@pytest.mark.parametrize(
    ("settings", "method"),
    [
        ({"authenticator": "oauth", "token": "loopback-token"}, "OAUTH"),
        (
            {"authenticator": "programmatic_access_token", "token": "loopback-token"},
            "PROGRAMMATIC_ACCESS_TOKEN",
        ),
        (
            {
                "authenticator": "oauth",
                "token": "loopback-refresh",
                "oauth_client_id": "loopback-client",
                "oauth_client_secret": "loopback-secret",
            },
            "OAUTH",
        ),
    ],
)
def test_a_token_logs_in(project, emulator, settings, method):
    login = fetch_last_login(project, emulator, password=None, **settings)
    assert (login["AUTHENTICATOR"], login["TOKEN"]) == (method, "loopback-token")


@pytest.mark.parametrize(
    ("form", "standard", "passphrase"),
    [
        (form, standard, passphrase)
        for form in ("file", "pem", "base64")
        for standard in ("pkcs8", "pkcs1")
        for passphrase in (None, "open sesame")
        # Encrypted PKCS#1 needs the headers of its PEM form.
        if not (form == "base64" and standard == "pkcs1" and passphrase)
    ],
)
def test_a_key_pair_logs_in(project, emulator, form, standard, passphrase):
    options = ["-aes256", "-passout", f"pass:{passphrase}"] if passphrase else []
    options += ["-traditional"] if standard == "pkcs1" else []
    key = subprocess.check_output([BIN / "openssl", "genrsa", *options, "1024"], text=True)
    project.write_files({"key.p8": key})
    settings = {
        "file": {"private_key_path": "key.p8"},
        "pem": {"private_key": key},
        "base64": {"private_key": "".join(key.splitlines()[1:-1])},
    }[form]
    login = fetch_last_login(
        project, emulator, password=None, private_key_passphrase=passphrase, **settings
    )
    assert login["AUTHENTICATOR"] == "SNOWFLAKE_JWT"
    assert login["TOKEN"].count(".") == 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["genrsa", "-aes256", "-passout", "pass:secret", "1024"], "check private_key_passphrase"),
        (["genpkey", "-algorithm", "ed25519"], "not an RSA key"),
    ],
)
def test_an_unusable_private_key_is_rejected_before_the_login(project, emulator, options, expected):
    key = subprocess.check_output([BIN / "openssl", *options], text=True)
    project.write_files({"models/one.sql": "select 1 as id"})
    project.write_profile(password=None, private_key=key)
    assert project.run_command("run", exit_code=2).contains(expected)
    assert emulator.fetch_log("login") == []


def test_a_new_target_schema_is_created_and_becomes_the_current_one(project):
    project.write_files(
        {
            "models/one.sql": "{{ config(post_hook='create table marker (id int)') }} select 1 as id",
            "models/two.sql": "{{ config(schema='other') }} select 2 as id",
        }
    )
    project.write_profile(schema="pull_request_7")
    project.run_command("debug")
    project.run_command("run")
    assert project.fetch_rows("select * from pull_request_7.one") == [(1,)]
    assert project.fetch_rows("select * from pull_request_7.marker") == []


def test_an_operation_can_create_the_target_database(project):
    database = project.warehouse.database + "_NEW"
    project.write_files(
        {
            "macros/create.sql": """{% macro create_database() %}
        {% do run_query('create database ' ~ target.database) %}{% endmacro %}""",
            "models/one.sql": "select 1 as id",
        }
    )
    project.write_profile(database=database)
    project.run_command("run-operation create_database")
    project.run_command("run")
    assert project.fetch_rows(f"select * from {database}.main.one") == [(1,)]
    project.execute_sql(f"drop database {database}")


def test_a_rebuild_outlasts_its_access_token(project, emulator):
    project.write_files(
        {"models/one.sql": "{{ config(materialized='incremental') }} select 1 as id"}
    )
    project.write_profile(password=None, authenticator="oauth", token="loopback-token")
    emulator.inject_fault("hold", r"^create .*one__dbt_tmp")
    with project.start_command("run") as run:
        emulator.wait_for_held_statements()
        emulator.send_control(expire_token=True, release=True)
        output, _ = run.communicate()
    assert run.returncode == 0, output


def test_the_driver_is_found_through_an_adbc_manifest(project, emulator, monkeypatch):
    monkeypatch.setattr(project.warehouse, "get_environment", dict)
    manifest = "name = 'Snowflake'\n[Driver.shared]\nlinux_amd64 = '/absent/from_manifest.so'\n"
    project.write_files({"models/one.sql": "select 1 as id", "drivers/snowflake.toml": manifest})
    result = project.run_command(
        "run", exit_code=2, env={"ADBC_DRIVER_PATH": project.root / "drivers"}
    )
    assert result.contains("cannot load /absent/from_manifest.so")


def test_a_wrong_password_gives_one_line_without_it(project, emulator):
    project.write_files({"models/one.sql": "select 1 as id"})
    project.write_profile(password="wrong-horse-staple")
    output = project.run_command("run", exit_code=2).output
    [line] = [line for line in output.splitlines() if "Incorrect username or password" in line]
    assert "cannot log in to Snowflake account loopback" in line
    assert "horse" not in output + project.read_file("logs/dbt.log")
    assert len(emulator.fetch_log("login")) == 1


def test_the_program_adds_the_drivers_switches_to_its_starting_environment(project, emulator):
    """`parse` loads no driver, and only a restart puts a variable where `env_var` finds it."""
    project.write_files(
        {"models/one.sql": "".join(f"{{{{ config({n}=env_var('{n}')) }}}}" for n in SWITCHES)}
    )
    variables = {name: text for name, text in os.environ.items() if name not in SWITCHES}
    subprocess.run([project.executable, "parse"], cwd=project.root, env=variables, check=True)
    config = project.read_json("target/manifest.json")["nodes"]["model.shop.one"]["config"]
    assert [config[name] for name in SWITCHES] == ["true", "true"]
    assert emulator.fetch_log("login") == []


def test_a_missing_driver_is_reported(project, emulator):
    project.write_files({"models/one.sql": "select 1 as id"})
    result = project.run_command(
        "run", exit_code=2, env={"DRUMLIN_SNOWFLAKE_DRIVER": "/absent/driver.so"}
    )
    assert result.contains("pip install adbc-driver-snowflake")
