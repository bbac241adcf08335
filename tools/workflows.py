"""Runs actionlint on the repository's GitHub workflows, and on those of the examples."""

import subprocess

from tools.toolchain import ROOT, install_conda_pins

WORKFLOWS = (".github/workflows/*.yml", "examples/*/.github/workflows/*.yml")


def check_workflows() -> bool:
    prefix = install_conda_pins("actionlint")
    files = [str(path) for pattern in WORKFLOWS for path in sorted(ROOT.glob(pattern))]
    command = [str(prefix / "bin/actionlint"), f"-shellcheck={prefix / 'bin/shellcheck'}", *files]
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0
