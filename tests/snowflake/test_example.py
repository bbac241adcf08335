import shutil

import yaml

from support.example import run_tpch_example
from tools import tpch_data


def test_the_tpch_example_gives_the_same_tables(project, tmp_path_factory):
    shutil.copytree(tpch_data.PROJECT, project.root, dirs_exist_ok=True)
    # The example's own target has no host, and so would dial Snowflake's public address.
    target = project.warehouse.get_profile() | {"schema": "dev"}
    project.write_files(
        {"profiles.yml": yaml.safe_dump({"tpch": {"outputs": {"snowflake": target}}})}
    )
    run_tpch_example(project, tmp_path_factory.mktemp("generated"), "snowflake")
