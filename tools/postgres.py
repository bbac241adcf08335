"""Runs the toolchain's PostgreSQL server on the loopback interface, for tests and benchmarks."""

import json
import os
import pwd
import re
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg2

from tools.toolchain import ENV

HOST = "127.0.0.1"
START_TIMEOUT_SECONDS = 120
PROGRAMS = ("postgres", "initdb")
SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "timezone": "UTC",
    "fsync": "off",
    "jit": "off",
    "shared_buffers": "64MB",
}


def relocate_program(program: Path, directory: Path) -> None:
    """Replace the prefix of each path in `program` with `directory`, using conda's NUL padding."""
    old, new = bytes(ENV.resolve()), bytes(directory)

    def replace_prefix(match: re.Match[bytes]) -> bytes:
        return match[0].rstrip(b"\0").replace(old, new).ljust(len(match[0]), b"\0")

    program.write_bytes(
        re.sub(re.escape(old) + rb"[^\0]*\0+", replace_prefix, program.read_bytes())
    )


def copy_installation(directory: Path) -> Path:
    """Copy the server and its libraries to `directory`, as `nobody` may not read the checkout."""
    files = set((ENV / "share/zoneinfo").rglob("*"))
    for package in ("postgresql", "libpq"):
        [record] = (ENV / "conda-meta").glob(f"{package}-[0-9]*.json")
        names = json.loads(record.read_text())["files"]
        files |= {ENV / name for name in names if not name.startswith("include/")}
    for program in PROGRAMS:
        ldd_environment = {"LD_TRACE_LOADED_OBJECTS": "1"}  # lists the libraries, as ldd does
        ldd_output = subprocess.check_output(
            [ENV / "bin" / program], env=ldd_environment, text=True
        )
        files |= {ENV / "lib" / name for name in re.findall(r"(\S+) => ", ldd_output)}
    for file in filter(Path.is_file, files):
        copy = directory / file.relative_to(ENV)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    for program in PROGRAMS:
        relocate_program(directory / "bin" / program, directory)
    return directory


def find_free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


class Server:
    """A running server. Its superuser is `admin`, and every role has the same password."""

    def __init__(self, port: int, password: str) -> None:
        self.port, self.password = port, password

    def connect(self, database: str = "postgres", user: str = "admin") -> Any:
        connection = psycopg2.connect(
            host=HOST, port=self.port, dbname=database, user=user, password=self.password
        )
        connection.autocommit = True
        return connection

    def execute_sql(self, *statements: str, database: str = "postgres") -> None:
        with closing(self.connect(database)) as connection:
            for statement in statements:
                connection.cursor().execute(statement)

    def get_profile(self, database: str) -> dict[str, Any]:
        """Return the output in profiles.yml by which the superuser builds in the schema `main`."""
        return {
            "type": "postgres",
            "host": HOST,
            "port": self.port,
            "user": "admin",
            "password": self.password,
            "dbname": database,
            "schema": "main",
        }

    def add_role(self, name: str, attributes: str = "") -> None:
        self.execute_sql(f"create role {name} login password '{self.password}' {attributes}")


def wait_until_ready(server: Server, process: subprocess.Popen[Any], log: Path) -> None:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            server.connect().close()
            return
        except psycopg2.OperationalError:
            time.sleep(0.05)
    raise RuntimeError(f"PostgreSQL did not start\n{log.read_text()}")


@contextmanager
def run_server() -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="drumlin-postgres-") as name:
        directory = Path(name)
        server = Server(find_free_port(), secrets.token_hex(12))
        (directory / "password").write_text(server.password)
        prefix = ENV
        process_options: dict[str, Any] = {"cwd": directory, "env": {"TZ": "UTC"}}
        if os.geteuid() == 0:  # PostgreSQL does not run as root
            prefix = copy_installation(directory / "installation")
            nobody = pwd.getpwnam("nobody")
            for path in (directory, *directory.rglob("*")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
            process_options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

        initdb_options = (
            "-D data -U admin --pwfile=password -A scram-sha-256 -E UTF8 --locale=C --no-sync"
        )
        subprocess.run(
            [prefix / "bin/initdb", *initdb_options.split()],
            stdout=subprocess.DEVNULL,
            check=True,
            **process_options,
        )
        settings = [f"--{key}={value}" for key, value in (SETTINGS | {"port": server.port}).items()]
        command = [str(prefix / "bin/postgres"), "-D", "data", *settings]
        log = directory / "log"
        with (
            log.open("w") as output,
            subprocess.Popen(command, stderr=output, **process_options) as process,
        ):
            try:
                wait_until_ready(server, process, log)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)
