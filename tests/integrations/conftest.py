"""Real Airflow and Dagster with drumlin as their dbt. They are installed, so run only when named."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from tools import demo, tpch_data
from tools.peers import OFFLINE_ENVIRONMENT, PEER_DIRECTORY, install_peer

COMMAND_TIMEOUT_SECONDS = 1800  # a timeout for a hung command
NO_TELEMETRY = {
    "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "false",
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "OPENLINEAGE_DISABLED": "true",
    "SCARF_NO_ANALYTICS": "true",
}


@pytest.fixture
def run_peer(tmp_path: Path, executable: Path) -> Callable[..., str]:
    """Runs a peer's program in an empty home, with drumlin on its PATH and no dbt."""
    home = tmp_path / "home"
    (home / "bin").mkdir(parents=True)
    (home / "bin/drumlin").symlink_to(executable)

    def run_program(peer: str, program: str, *arguments: object, env: dict[str, object]) -> str:
        install_peer(peer)
        programs = PEER_DIRECTORY / peer / "bin"
        overrides = {
            "HOME": home,
            "TMPDIR": home,
            "PATH": f"{home / 'bin'}:{programs}:{os.defpath}",
        }
        process = subprocess.run(
            [programs / program, *map(str, arguments)],
            cwd=home,
            env={
                name: str(text)
                for name, text in (OFFLINE_ENVIRONMENT | NO_TELEMETRY | overrides | env).items()
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=COMMAND_TIMEOUT_SECONDS,
            check=False,
        )
        with (tmp_path / "peer.log").open("a") as log:
            log.write(process.stdout)
        assert process.returncode == 0, process.stdout[-8000:]
        return process.stdout

    return run_program


@pytest.fixture
def tpch(tmp_path: Path) -> Path:
    return shutil.copytree(tpch_data.PROJECT, tmp_path / "tpch")


@pytest.fixture
def two_days(tpch: Path, tmp_path: Path) -> Iterator[int]:
    """Writes a day's files and yields its number, then checks what was built."""
    items = "select count(*), count(distinct order_item_key) from dev_marts.fct_order_items"

    def iterate_days() -> Iterator[int]:
        with tpch_data.connect() as generated:
            tpch_data.generate_tables(tmp_path / "generated", demo.SCALE)
            tpch_data.register_tables(generated, tmp_path / "generated")
            for day, write_day_files, rows in (
                (1, demo.write_first_day_files, 295_635),
                (2, demo.write_second_day_files, 299_814),
            ):
                write_day_files(generated, tpch)
                yield day
                with tpch_data.connect(tpch / "tpch.duckdb") as db:
                    assert db.execute(items).fetchall() == [(rows, rows)]
                    history = db.execute(demo.CUSTOMER_HISTORY).fetchall()
                assert [segment for segment, *_ in history] == ["BUILDING", "AUTOMOBILE"][:day]

    return iterate_days()
