"""What is timed: each scenario is a project and the steps that a user takes on it, in order."""

import json
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from bench import micro_scenarios, tpch, wide
from tools import tpch_data

DATABASE = "warehouse.duckdb"


@dataclass(frozen=True)
class Command:
    """A run of the tool. It is timed if its `row` is selected."""

    arguments: str
    row: str = ""
    is_reverted: bool = False  # the next step starts from the state before this one
    shared: bool = False  # only the first tool runs it, and the others get a copy of its database
    exit_code: int = 0
    has_peers: bool = True  # false for a command that dbt lacks, which only drumlin runs
    uses_drumlin: bool = False  # drumlin runs it in every tool's copy
    # These run untimed before each repeat. Restoring a database file makes it look modified.
    preparation: tuple[Step, ...] = ()


type Change = Callable[[Path], object]  # modifies a tool's copy of the project
type Step = Command | Change


@dataclass(frozen=True)
class Scenario:
    title: str
    create: Change
    steps: list[Step]
    nodes_may_fail: bool = False
    unstable_columns: tuple[str, ...] = ()

    def list_rows(self) -> list[str]:
        return [step.row for step in self.steps if isinstance(step, Command) and step.row]

    def select_steps(self, rows: Collection[str]) -> list[Step]:
        """The steps of `rows`, and the earlier steps that they depend on."""
        required_steps: list[Step] = []
        for step in reversed(self.steps):
            timed = isinstance(step, Command) and step.row in rows
            is_reverted = isinstance(step, Command) and step.is_reverted
            if timed or (required_steps and not is_reverted):
                required_steps.insert(0, step)
        return required_steps


def write_profile(project: Path, schema: str, threads: int, memory: str = "") -> None:
    """Give every tool the same threads and a database file in its own copy of the project."""
    name = yaml.safe_load((project / "dbt_project.yml").read_bytes()).get("profile", "default")
    output = {"type": "duckdb", "path": DATABASE, "schema": schema, "threads": threads}
    settings = {"autoinstall_known_extensions": False} | (
        {"memory_limit": memory} if memory else {}
    )
    outputs = {"dev": output | {"settings": settings}}
    (project / "profiles.yml").write_text(json.dumps({name: {"target": "dev", "outputs": outputs}}))


def create_wide_scenario(models: int, seed: int, steps: list[Step]) -> Scenario:
    def create_project(project: Path) -> None:
        wide.write_project(project, models, seed)

    return Scenario(f"wide, {models:,} models", create_project, steps)


def create_cold_start_scenario(models: int, seed: int) -> Scenario:
    steps: list[Step] = [Command(c, c, is_reverted=True) for c in ("parse", "compile")]
    steps.append(Command("check", "check", is_reverted=True, has_peers=False))
    return create_wide_scenario(models, seed, steps)


def create_edit_scenario(models: int, seed: int) -> Scenario:
    name = f"mart_{models - 1}"
    run = f"run -s {name}"

    def make_model_edit(old: str, new: str) -> Change:
        def edit_model(project: Path) -> None:
            [model] = project.glob(f"models/**/{name}.sql")
            model.write_text(model.read_text().replace(old, new, 1))

        return edit_model

    def save_state(project: Path) -> None:
        shutil.copytree(project / "target", project / "state")

    steps: list[Step] = [
        Command("seed", shared=True),
        Command("run", shared=True),
        Command("parse"),
        save_state,
        Command(run),  # which warms each tool's cache
        make_model_edit("a.channel,\n", "a.channel, 1 as edited,\n"),
        Command("ls", "ls", is_reverted=True),
        Command("ls -s state:modified+ --state state", "state", is_reverted=True),
        Command(f"show -s {name}", "show", is_reverted=True),
        Command(run, "edit"),
        make_model_edit("1 as edited", "mistake as edited"),
        Command(run, exit_code=1),
        make_model_edit("mistake as edited", "1 as edited"),
        Command("retry", "retry"),
    ]
    return create_wide_scenario(models, seed, steps)


def create_rebuild_scenario(models: int, seed: int) -> Scenario:
    return create_wide_scenario(models, seed, [Command("build"), Command("build", "rebuild")])


def copy_tpch_project(project: Path, scale: float, generated: Path) -> None:
    tpch_data.generate_tables(generated, scale)
    shutil.copytree(tpch_data.PROJECT, project)
    (project / "models/marts/agg_segment_revenue.sql").unlink()  # dbt has no join_as_of


def make_load_step(batch: tpch.Batch, generated: Path) -> Change:
    return lambda project: tpch.load_batch(batch, generated, project / DATABASE)


def create_tpch_scenario(scale: float, generated: Path) -> Scenario:
    def create_project(project: Path) -> None:
        copy_tpch_project(project, scale, generated)
        make_load_step(tpch.load_initial_batch, generated)(project)

    steps: list[Step] = [
        Command("build", "tpch-first"),
        make_load_step(tpch.load_next_batch, generated),
        Command("run -s fct_order_items", "tpch-model", is_reverted=True),
        Command("build", "tpch-next"),
        make_load_step(tpch.load_corrections, generated),
        Command("snapshot", "tpch-snapshot", is_reverted=True),
        Command("build", "tpch-corrections"),
    ]
    return Scenario(f"TPC-H, scale factor {scale:g}", create_project, steps)


def create_reports_scenario(scale: float, generated: Path) -> Scenario:
    """Every row starts from the first build, and its change is written by another program."""

    def create_project(project: Path) -> None:
        copy_tpch_project(project, scale, generated)
        tpch_data.add_reports(project)
        make_load_step(tpch.load_initial_batch, generated)(project)

    def build_after(batch: tpch.Batch, row: str, arguments: str = "build") -> Command:
        change = make_load_step(batch, generated)
        return Command(arguments, row, is_reverted=True, preparation=(change,))

    # The hand-written incremental marts miss deleted rows, so their tests would fail.
    without_mart_tests = "build --exclude path:models/marts,resource_type:test"
    steps: list[Step] = [
        Command("build", "reports-first"),
        build_after(tpch.load_day, "reports-day"),
        Command("build", "reports-repeat", is_reverted=True, preparation=(Command("build"),)),
        build_after(tpch.load_untracked_changes, "reports-untracked", without_mart_tests),
        build_after(tpch.load_corrections, "reports-corrections"),
        build_after(tpch.change_every_line, "reports-all-changed"),
    ]
    return Scenario(f"TPC-H with reports, scale factor {scale:g}", create_project, steps)


def create_reports_load_scenario(scale: float, generated: Path) -> Scenario:
    def create_project(project: Path) -> None:
        copy_tpch_project(project, scale, generated)
        tpch_data.add_reports(project)
        tpch.write_landing_files(project, generated, is_initial=True)

    load = Command("load", uses_drumlin=True)
    preparation: tuple[Step, ...] = (
        Command("build"),
        lambda project: tpch.write_landing_files(project, generated, is_initial=False),
        load,
    )
    return Scenario(
        f"TPC-H with reports, scale factor {scale:g}, written by `drumlin load`",
        create_project,
        [load, Command("build"), Command("build", "reports-load", preparation=preparation)],
        unstable_columns=("_loaded_at",),
    )


def create_micro_scenarios(seed: int) -> list[Scenario]:
    year = "run -s daily_events --event-time-start 2025-01-01 --event-time-end 2026-01-01"
    return [
        Scenario(
            "a seed of 1,000,000 rows",
            lambda project: micro_scenarios.write_large_seed(project, 1_000_000, seed),
            [Command("seed", "seed")],
        ),
        Scenario(
            "a year of 1,000,000 events",
            lambda project: micro_scenarios.write_year_of_events(project, 1_000_000),
            [Command("run -s events", shared=True), Command(year, "microbatch")],
        ),
        Scenario(
            "200 unit tests",
            lambda project: micro_scenarios.write_unit_tests(project, 200),
            [Command("run", shared=True), Command("test", "unit-tests")],
        ),
    ]


def create_custom_scenario(directory: Path) -> Scenario:
    def create_project(project: Path) -> None:
        shutil.copytree(directory, project, ignore=shutil.ignore_patterns(".git"))
        shutil.rmtree(project / "target", ignore_errors=True)

    steps: list[Step] = [
        Command("parse", "parse", is_reverted=True),
        Command("seed"),  # sources may refer to seeds, which `build` does not order first
        Command("build", "build"),
        Command("build", "rebuild"),
    ]
    return Scenario(str(directory), create_project, steps, nodes_may_fail=True)
