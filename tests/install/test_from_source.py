"""Installs a toolchain and compiles drumlin from scratch, which takes many minutes."""

import shutil
from pathlib import Path

from install.venvs import check_init_and_build, install_requirement, make_venv
from tools import toolchain


def test_a_git_url_install_does_not_depend_on_the_checkout(tmp_path: Path) -> None:
    clone = tmp_path / "clone"
    toolchain.run_command("git", "clone", "--quiet", toolchain.ROOT, clone)
    venv = make_venv(tmp_path / "venv")
    install_requirement(venv, f"git+file://{clone}")
    shutil.rmtree(clone)
    check_init_and_build(venv / "bin/drumlin", tmp_path)
