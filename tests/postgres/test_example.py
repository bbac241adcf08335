import shutil

from support.example import run_tpch_example
from tools import tpch_data


def test_the_tpch_example_gives_the_same_tables(project, tmp_path_factory):
    shutil.copytree(tpch_data.PROJECT, project.root, dirs_exist_ok=True)
    profile = project.warehouse.get_profile()
    env = {f"PG{key.upper()}": profile[key] for key in ("host", "port", "user", "password")}
    env["PGDATABASE"] = profile["dbname"]
    run_tpch_example(project, tmp_path_factory.mktemp("generated"), "postgres", env)
    assert project.fetch_value("select count(*) from dev_snapshots.snap_customers") == 7_501
