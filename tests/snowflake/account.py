"""The Snowflake that the tests use: the emulator on loopback, or else the user's account."""

import json
import os
import pickle
import re
import subprocess
import time
import urllib.request
import uuid
from datetime import datetime
from pathlib import Path

import jinja2
import yaml

from support.project import COMMAND_TIMEOUT_SECONDS, ENVIRONMENT
from tools.peers import PEER_DIRECTORY, install_peer

DIRECTORY = Path(__file__).parent
ACCOUNT_PROFILE = os.environ.get("DRUMLIN_SNOWFLAKE_PROFILE")


class SnowflakeError(Exception):
    pass


def start_helper_process(*arguments):
    """Start a Python program of this directory, which exits when its standard input is closed."""
    install_peer("snowflake")
    python = PEER_DIRECTORY / "snowflake/bin/python"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(
        [python, *arguments], cwd=DIRECTORY, env=os.environ | ENVIRONMENT, **pipes
    )


def read_account_profile():
    """The default target of the first profile in the file."""

    def get_env_var(name, default=None):
        return os.environ[name] if default is None else os.environ.get(name, default)

    def render_value(value):
        return (
            jinja2.Template(value).render(env_var=get_env_var) if isinstance(value, str) else value
        )

    profiles = yaml.safe_load(Path(ACCOUNT_PROFILE).expanduser().read_text()).values()
    profile = next(candidate for candidate in profiles if "outputs" in candidate)
    output = profile["outputs"][render_value(profile["target"])]
    return {key: render_value(value) for key, value in output.items()}


class Client:
    """The sessions that run the tests' SQL, each identified by a name."""

    def __init__(self, profile):
        self.profile = profile
        self.process = start_helper_process("client.py")

    def execute_sql(self, statements, session="main"):
        pickle.dump((session, self.profile, statements), self.process.stdin)
        self.process.stdin.flush()
        response = pickle.load(self.process.stdout)
        if isinstance(response, str):
            raise SnowflakeError(f"{response}\nin: {statements}")
        return response


class Emulator:
    def __init__(self):
        self.process = start_helper_process("-m", "server")
        self.port = int(self.process.stdout.readline())

    def get_profile(self):
        return {
            "type": "snowflake",
            "account": "loopback",
            "host": "127.0.0.1",
            "port": self.port,
            "protocol": "http",
            "user": "tests",
            "password": "loopback-only",
            "role": "builder",
            "warehouse": "usual",
        }

    def post_json(self, path, body, token=""):
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}{path}",
            json.dumps(body).encode(),
            {"Authorization": f'Snowflake Token="{token}"'},
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def send_control(self, **commands):
        return self.post_json("/control", commands)

    def inject_fault(self, action, pattern, skip=0):
        """Inject a fault into the next statement that matches `pattern`, after `skip` matches.

        `fail` is an error; `hold` waits for `release`; `end_session` logs its session out first;
        `disconnect` runs it and closes the socket; `lose_answer` runs it and sends an invalid
        response; `omit_counts` runs it and reports no row counts; `download` serves a query's rows
        as a chunk, which `truncate_download` truncates. `INJECTED_ERRORS` in protocol.py has more.
        """
        self.send_control(fault={"action": action, "at": pattern, "skip": skip})

    def fetch_log(self, kind="sql"):
        """What was received since the last reset: `sql`, `login`, `abort` or `other`."""
        return [entry for entry in self.send_control(log=True) if kind in entry]

    def fetch_statements(self, matching=""):
        return [e["sql"] for e in self.fetch_log() if re.search(matching, e["sql"], re.I | re.S)]

    def wait_for_held_statements(self, count=1):
        deadline = time.monotonic() + COMMAND_TIMEOUT_SECONDS
        while sum(entry["fault"] == "hold" for entry in self.fetch_log()) < count:
            assert time.monotonic() < deadline, "no statement met the fault"
            time.sleep(0.05)


def format_as_duckdb_text(cell):
    """The cases' expected cells are written as DuckDB casts them."""
    if isinstance(cell, datetime):
        text = f"{cell.replace(tzinfo=None).isoformat(' ', 'microseconds')}".rstrip("0").rstrip(".")
        return text + ("+00" if cell.tzinfo else "")
    return cell if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)


class Snowflake:
    """A new database, whose schema `main` is the target's."""

    def __init__(self, client):
        self.client = client
        self.database = f"DRUMLIN_TEST_{uuid.uuid4().hex[:12].upper()}"
        self.execute_sql(f"create database {self.database}; use database {self.database}")
        self.execute_sql("create schema main; use schema main")

    def drop_database(self):
        self.execute_sql(f"drop database {self.database}")

    def get_profile(self):
        location = {"database": self.database, "schema": "main", "threads": 2}
        return self.client.profile | location | ({} if ACCOUNT_PROFILE else {"user": "drumlin"})

    def get_environment(self):
        [driver] = PEER_DIRECTORY.glob("snowflake/lib/*/*/*/libadbc_driver_snowflake.so")
        return {"DRUMLIN_SNOWFLAKE_DRIVER": str(driver)}

    def execute_sql(self, statements):
        self.client.execute_sql(statements)

    def fetch_rows(self, query):
        return self.client.execute_sql(query)

    def fetch_text_rows(self, query):
        return [tuple(map(format_as_duckdb_text, row)) for row in self.fetch_rows(query)]

    def list_tables(self):
        """The table names in `main`, excluding drumlin's internal tables."""
        names = self.fetch_rows(
            "select table_name from information_schema.tables where table_schema = 'MAIN'"
        )
        return {name.lower() for (name,) in names} - {"_drumlin_records", "_drumlin_turns"}

    def fetch_column_types(self, table):
        return {row[0].lower(): row[1] for row in self.fetch_rows(f"describe table {table}")}
