import json
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from support import Project
from tools.peers import PEER_DIRECTORY, install_peer
from tools.toolchain import ROOT

DEFINITIONS = ROOT / "examples/dagster/definitions.py"


@pytest.fixture
def materialize(run_peer: Callable[..., str], tmp_path: Path) -> Callable[..., dict]:
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}")

    def materialize_assets(definitions: Path, *assets: str, **variables: Path) -> dict:
        script = Path(__file__).parent / "materialize.py"
        settings = {"DAGSTER_HOME": tmp_path, **variables}
        output = run_peer("dagster", "python", script, definitions, *assets, env=settings)
        return json.loads(re.findall(r"^RESULT (.*)", output, re.MULTILINE)[0])

    return materialize_assets


def test_dagster_materializes_two_days_and_then_a_selection(
    materialize: Callable[..., dict], tpch: Path, two_days: Iterator[int], executable: Path
) -> None:
    def get_short_names(*options: str) -> list[str]:
        command = [executable, "ls", "--output", "name", *options]
        listed = subprocess.check_output(command, cwd=tpch, text=True).split()
        return sorted(name.rpartition(".")[2] for name in listed)

    for _ in two_days:
        result = materialize(DEFINITIONS, TPCH_PROJECT=tpch)
        assert sorted(result["assets"]) == get_short_names("--exclude-resource-type", "test")
        assert result["checks"] == dict.fromkeys(get_short_names("--resource-type", "test"), True)

    result = materialize(DEFINITIONS, "marts/agg_monthly_revenue", TPCH_PROJECT=tpch)
    assert list(result["assets"]) == ["agg_monthly_revenue"]
    assert result["checks"] == {"not_null_agg_monthly_revenue_order_month": True}


def test_dbt_core_selects_from_our_manifest_and_inspects_our_tables(
    materialize: Callable[..., dict], project: Project, tmp_path: Path
) -> None:
    install_peer("dbt-core")
    [packages] = (PEER_DIRECTORY / "dbt-core/lib").glob("python*/site-packages")
    (tmp_path / "home/bin/dbt").symlink_to(project.executable)
    project.write_files(
        {
            "seeds/depots.csv": "id\n1\n2\n",
            "models/busy.sql": "{{ config(materialized='table', tags='daily') }}"
            " select id from {{ ref('depots') }} where id > 1",
            "models/other.sql": "select 1 as id",
            "packages.yml": "packages: []",
        }
    )
    definitions = Path(__file__).parent / "with_dbt_core.py"
    assets = materialize(definitions, SHOP_PROJECT=project.root, DBT_CORE_PACKAGES=packages)[
        "assets"
    ]
    assert {name: metadata["dagster/row_count"] for name, metadata in assets.items()} == {
        "depots": "2",
        "busy": "1",
    }
    assert "INTEGER" in assets["busy"]["dagster/column_schema"]
    assert "Running with drumlin" in (tmp_path / "peer.log").read_text()
