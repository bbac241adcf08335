import subprocess
import sys
from pathlib import Path

from tools import toolchain


def make_venv(directory: Path) -> Path:
    toolchain.run_command(sys.executable, "-m", "venv", "--without-pip", directory)
    return directory


def install_requirement(venv: Path, requirement: object) -> None:
    toolchain.run_pip("--python", venv, "install", requirement)


def check_init_and_build(program: Path, directory: Path) -> None:
    """Run `init` and `build` with no environment variable except an empty HOME directory."""
    for arguments, cwd in [(["init", "first"], directory), (["build"], directory / "first")]:
        output = subprocess.check_output(
            [program, *arguments], cwd=cwd, env={"HOME": str(directory)}
        )
    assert b"ERROR=0" in output
    assert b"OK snapshotted" in output
