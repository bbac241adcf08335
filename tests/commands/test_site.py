"""What `docs generate` puts in the site. tests/browser looks at the pages."""

import base64

from support.site import build_two_days, check_histories, read_site_data

INCREMENTAL = "{{ config(materialized='incremental') }} select 1 as id"


def test_the_site_has_table_histories_and_no_row_data(project):
    build_two_days(project)
    project.run_command("docs generate --static")
    check_histories(project)
    page = project.read_file("target/index.html")
    assert project.read_file("target/static_index.html") == page
    assert "refunded" not in page
    assert read_site_data(project)["nodes"]["orders"]["columns"] == [
        {"name": "id", "type": "INTEGER", "description": "The number on the receipt"},
        {"name": "state", "type": "VARCHAR"},
        {"name": "pence", "type": "INTEGER"},
        {"name": "coupon", "absent": True, "description": "Planned for spring"},
    ]


def test_staleness_is_reported_only_for_a_table_with_records(project):
    project.write_files({f"models/{name}.sql": INCREMENTAL for name in ("changed", "kept")})
    project.run_command("run")
    project.write_files(
        {"models/changed.sql": INCREMENTAL.replace("1", "2"), "models/foreign.sql": INCREMENTAL}
    )
    project.execute_sql('create table "foreign" as select 1 as id')
    project.run_command("docs generate")
    histories = {name: node["history"] for name, node in read_site_data(project)["nodes"].items()}
    staleness = {name: history.get("stale") for name, history in histories.items()}
    assert staleness == {"changed": True, "kept": False, "foreign": None}
    assert "changed (SQL)" in histories["changed"]["reason"]


def test_the_last_ten_runs_outlast_commands_that_build_nothing(project):
    project.write_files({"models/one.sql": "select 1 as id"})
    ids = []
    for _ in range(11):
        project.run_command("run")
        ids.append(project.read_json("target/run_results.json")["metadata"]["invocation_id"])
    for command in ("compile", "docs generate", "docs generate"):
        project.run_command(command)
    runs = read_site_data(project)["runs"]
    assert [run["id"] for run in runs] == ids[1:]
    [result] = runs[-1]["results"]
    assert (result["id"], result["status"]) == ("model.shop.one", "success")
    assert result["thread"] and result["start"] <= result["end"]


def test_a_corrupt_run_or_table_is_reported_and_excluded(project):
    build_two_days(project)
    min((project.root / "target/recent_runs").iterdir()).write_text('{"results": [')
    project.execute_sql("alter table receipt_history drop column since")
    result = project.run_command("docs generate")
    assert result.contains("The site omits")
    assert result.contains("no history for receipt_history") and result.contains("no column since")
    data = read_site_data(project)
    assert len(data["runs"]) == 1
    assert "history" not in data["nodes"]["receipt_history"]
    assert data["nodes"]["orders"]["history"]["rows"] == 3


def test_secrets_hooks_and_values_in_failure_messages_are_excluded(project):
    project.write_files(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\non-run-start: select 'private'\n"
            "models: {+post-hook: select 'private'}",
            "models/keyed.sql": "select '{{ env_var('KEY') }}' as key",
            "models/broken.sql": "{{ config(materialized='table') }} select 'pri' || 'vate'::text"
            " as word where cast('pri' || 'vate' as integer) = 1",
        }
    )
    env = {"DBT_ENV_SECRET_KEY": "open<sesame", "KEY": "open<sesame"}
    assert project.run_command("run", exit_code=1, env=env).contains("convert string 'private'")
    project.run_command("docs generate", env=env)
    data = read_site_data(project)
    assert data["nodes"]["keyed"]["compiled"] == "select '*****' as key"
    assert "sesame" not in str(data) and "private" not in str(data)


def test_text_cannot_close_its_enclosing_element(project):
    text = "</script><!--<script>alert(1)</SCRIPT >"
    project.write_files({"models/one.sql": f"select '{text}' as id"})
    project.run_command("docs generate")
    assert read_site_data(project)["nodes"]["one"]["compiled"] == f"select '{text}' as id"
    assert "<!--" not in project.read_file("target/index.html")


def test_a_site_can_be_made_without_the_warehouse_or_compiling(project):
    project.write_files({"models/one.sql": INCREMENTAL})
    project.run_command("docs generate")
    assert read_site_data(project)["nodes"]["one"]["history"] == {"absent": True}
    project.write_profile(path="no/such/directory.duckdb")
    project.run_command("docs generate --no-compile --empty-catalog")
    one = read_site_data(project)["nodes"]["one"]
    assert "history" not in one
    assert (one["compiled"].strip(), one["compiled_earlier"]) == ("select 1 as id", True)


def test_only_images_that_descriptions_name_are_embedded(project):
    images = {f"assets/flow {size}.png": bytes(range(250, 250 + size)) for size in (1, 2, 3)}
    links = " ".join(f"![]({name.replace(' ', '%20')})" for name in images)
    project.write_files(
        images
        | {
            "dbt_project.yml": "name: shop\nprofile: shop\nasset-paths: [assets]",
            "assets/unused.png": b"x",
            "models/overview.md": f"{{% docs __overview__ %}}{links}{{% enddocs %}}",
        }
    )
    (project.root / "assets/link.png").symlink_to(project.root / "profiles.yml")
    project.run_command("docs generate")
    assert read_site_data(project)["assets"] == {"assets/unused.png": None} | {
        name: "data:image/png;base64," + base64.b64encode(content).decode()
        for name, content in images.items()
    }
