"""A wheel built from the checkout, and a virtual environment in which it is installed."""

import subprocess
from pathlib import Path

import pytest

from install.venvs import install_requirement, make_venv
from tools import toolchain


@pytest.fixture(scope="session")
def shared_directory(tmp_path_factory: pytest.TempPathFactory, worker_id: str) -> Path:
    base = tmp_path_factory.getbasetemp()
    return base if worker_id == "master" else base.parent


@pytest.fixture(scope="session")
def wheel(shared_directory: Path) -> Path:
    output = shared_directory / "dist"
    arguments = ["wheel", "--output", output]
    toolchain.ensure_installed(
        "tested-wheel",
        [str(output)],
        lambda: subprocess.check_call([toolchain.ROOT / "dev", *arguments]),
    )
    [file] = output.iterdir()
    return file


@pytest.fixture(scope="session")
def venv(tmp_path_factory: pytest.TempPathFactory, wheel: Path) -> Path:
    """A virtual environment that was moved after the wheel was installed."""
    directory = tmp_path_factory.mktemp("installed")
    install_requirement(make_venv(directory / "first"), f"{wheel}[snowflake]")
    return (directory / "first").rename(directory / "moved away")


@pytest.fixture(scope="session")
def executable(venv: Path) -> Path:
    return venv / "bin/drumlin"
