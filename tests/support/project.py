"""A dbt project in a temporary directory, and the executable run in it."""

import json
import os
import shlex
import subprocess
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from support.warehouse import Row, Warehouse

COMMAND_TIMEOUT_SECONDS = 300  # a timeout for a hung command; no test depends on speed
ENVIRONMENT = {
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DO_NOT_TRACK": "1",
    "NO_COLOR": "1",
    "SF_DISABLE_MINICORE": "true",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "TZ": "UTC",
}

type Arguments = str | list[str]
type Variables = Mapping[str, object] | None


def find_build_directory() -> Path:
    return Path(__file__).parents[2] / os.environ.get("DRUMLIN_BUILD", "build")


def contains_phrase(text: str, phrase: object) -> bool:
    """Whether `text` contains `phrase`, ignoring letter case and the length of white space."""
    return " ".join(str(phrase).lower().split()) in " ".join(text.lower().split())


@dataclass(frozen=True)
class Result:
    exit_code: int
    output: str  # standard output and standard error, in the order written

    def contains(self, phrase: object) -> bool:
        return contains_phrase(self.output, phrase)


class Project:
    """Starts as the project `shop`, with a profile whose target `dev` is the given warehouse."""

    def __init__(self, root: Path, executable: Path, warehouse: Warehouse) -> None:
        self.root = root
        self.executable = executable
        self.warehouse = warehouse
        self.write_files({"dbt_project.yml": "name: shop\nversion: '1.0'\nprofile: shop\n"})
        self.write_profile()

    def write_files(self, files: Mapping[str, str | bytes]) -> None:
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def write_profile(self, **settings: object) -> None:
        """Write profiles.yml, in which `settings` override the warehouse's defaults."""
        outputs = {"dev": self.warehouse.get_profile() | settings}
        self.write_files(
            {"profiles.yml": yaml.safe_dump({"shop": {"target": "dev", "outputs": outputs}})}
        )

    def read_file(self, name: str) -> str:
        return (self.root / name).read_text(encoding="utf-8")

    def read_json(self, name: str) -> Any:
        return json.loads(self.read_file(name))

    def read_results(self) -> list[dict[str, Any]]:
        """The `results` of the last command's run_results.json."""
        return list(self.read_json("target/run_results.json")["results"])

    def read_error_codes(self) -> list[str]:
        """The distinct error codes of the last command's nodes, sorted."""
        codes = {result["adapter_response"].get("error_code") for result in self.read_results()}
        return sorted(codes - {None})

    def read_statuses(self) -> dict[str, str]:
        """Each node's status in the last command, by unique id."""
        return {result["unique_id"]: result["status"] for result in self.read_results()}

    def read_refresh_kinds(self) -> dict[str, str | None]:
        """Each node's `adapter_response.refresh` in the last command, by its name."""
        return {
            result["unique_id"].split(".")[2]: result["adapter_response"].get("refresh")
            for result in self.read_results()
        }

    def start_command(self, arguments: Arguments, env: Variables = None) -> subprocess.Popen[str]:
        """Start the executable without waiting for it. Text is split as a shell would split it."""
        inherited = {name: text for name, text in os.environ.items() if not name.startswith("DBT_")}
        added = {name: str(value) for name, value in (env or {}).items()}
        argument_list = shlex.split(arguments) if isinstance(arguments, str) else arguments
        return subprocess.Popen(
            [self.executable, *argument_list],
            cwd=self.root,
            env=inherited | ENVIRONMENT | self.warehouse.get_environment() | added,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run_command(
        self, arguments: Arguments, *, exit_code: int | Collection[int] = 0, env: Variables = None
    ) -> Result:
        """Run the executable, and fail the test unless its exit code is (or is in) `exit_code`."""
        with self.start_command(arguments, env) as process:
            try:
                output, _ = process.communicate(timeout=COMMAND_TIMEOUT_SECONDS)
            finally:
                process.kill()
        code = process.returncode
        if code not in ([exit_code] if isinstance(exit_code, int) else exit_code):
            raise AssertionError(f"`{arguments}` exited {code}, not {exit_code}\n{output}")
        return Result(code, output)

    def execute_sql(self, statements: str) -> None:
        self.warehouse.execute_sql(statements)

    def fetch_rows(self, query: str) -> list[Row]:
        return self.warehouse.fetch_rows(query)

    def fetch_value(self, query: str) -> Any:
        """The only cell of a query's only row."""
        [(cell,)] = self.fetch_rows(query)
        return cell
