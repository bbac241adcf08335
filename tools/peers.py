"""Installs the third-party programs that tests and benchmarks run, such as dbt and Airflow."""

import shutil

from tools import toolchain

PEER_DIRECTORY = toolchain.TOOLCHAIN_DIRECTORY / "peers"
OFFLINE_ENVIRONMENT = {
    "DBT_DISABLE_VERSION_CHECK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DO_NOT_TRACK": "1",
    "SF_DISABLE_MINICORE": "true",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
}
# The peers that cannot run on the toolchain's Python, and the pin file of the one that each uses.
OLDER_PYTHONS = {
    "conformance-duckdb": "python-3.14",
    "conformance-postgres": "python-3.14",
    "dagster": "python-3.13",
    "dbt-core": "python-3.14",
    "dbt-postgres": "python-3.14",
    "dbt-snowflake": "python-3.14",
    "snowflake": "python-3.14",
}


def install_peer(name: str) -> None:
    """Install tools/pins/`name`.txt into the virtual environment .toolchain/peers/`name`."""
    if older_python := OLDER_PYTHONS.get(name):
        python_prefix = toolchain.install_conda_pins(older_python)
        python_pins = [str(python_prefix), *toolchain.read_pins(older_python)]
    else:
        python_prefix, python_pins = toolchain.ENV, toolchain.get_environment_pins()
    venv = PEER_DIRECTORY / name

    def create_venv() -> None:
        shutil.rmtree(venv, ignore_errors=True)
        toolchain.run_command(python_prefix / "bin/python", "-m", "venv", "--without-pip", venv)
        toolchain.run_pip("--python", venv, "install", "-r", toolchain.PINS / f"{name}.txt")

    toolchain.ensure_installed(name, python_pins + toolchain.read_pins(name), create_venv)
