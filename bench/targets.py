"""The programs that are benchmarked, and how each is installed and run."""

import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from tools import toolchain
from tools.peers import OFFLINE_ENVIRONMENT, PEER_DIRECTORY


@dataclass(frozen=True)
class Measurement:
    exit_code: int
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class BenchmarkTarget:
    label: str
    executable: Path
    pins: str = ""  # the argument of `install_peer`
    flags: tuple[str, ...] = ()
    excluded_files: tuple[str, ...] = ()  # removed from its copy of the project
    variables: dict[str, str] = field(default_factory=dict)

    def measure_command(self, arguments: str, project: Path, log: Path) -> Measurement:
        wrapper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("measure.py"))]
        command = [str(self.executable), *arguments.split(), "--profiles-dir", ".", *self.flags]
        code, seconds, kilobytes = subprocess.check_output(
            [*wrapper, str(log), *command],
            cwd=project,
            env=toolchain.get_environment(**OFFLINE_ENVIRONMENT, **self.variables),
            stdin=subprocess.DEVNULL,
        ).split()
        return Measurement(int(code), float(seconds), int(kilobytes) / 1024)


V2 = BenchmarkTarget(
    "dbt v2 alpha",
    PEER_DIRECTORY / "dbt-v2/bin/dbt",
    pins="dbt-v2",
    variables={
        # Despite its name, this makes it take every driver from the system, and download none.
        "DBT_LOAD_STANDARD_SNOWFLAKE_DRIVER": "1",
        "LD_LIBRARY_PATH": str(toolchain.DUCKDB / "lib"),
    },
    # With these files, any command may download packages. Without them it reads dbt_packages.
    excluded_files=("dependencies.yml", "package-lock.yml", "packages.yml"),
)
PEERS = {
    "core": BenchmarkTarget("dbt Core", PEER_DIRECTORY / "dbt-core/bin/dbt", pins="dbt-core"),
    "v2": V2,
    "v2-cached": replace(V2, label="dbt v2 alpha, cached", flags=("--partial-parse",)),
    "v2-partial": replace(
        V2, label="dbt v2 alpha, partial", flags=("--partial-parse", "--partial-load")
    ),
}
