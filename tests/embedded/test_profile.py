"""The settings of a dbt-duckdb profile."""

import duckdb
import pytest

TABLE = "{{ config(materialized='table') }} "


@pytest.fixture
def offline(project):
    """Options under which DuckDB looks for extensions in an empty directory, and nowhere else."""
    return project.warehouse.OFFLINE | {
        "custom_extension_repository": str(project.root / "repository"),
        "extension_directory": str(project.root / "extensions"),
    }


def query_other_database(project, statement):
    with duckdb.connect(project.root / "other.duckdb") as connection:
        return connection.execute(statement).fetchall()


def read_all_artifacts(project):
    files = [*project.root.glob("target/**/*"), *project.root.glob("logs/*")]
    return "".join(path.read_text() for path in files if path.is_file())


def test_an_attached_database_is_read_and_written(project):
    query_other_database(project, "create table orders as select 1 as id")
    project.write_profile(attach=[{"path": "other.duckdb", "alias": "lake", "type": "duckdb"}])
    project.write_files(
        {
            "models/sources.yml": "sources: [{name: main, database: lake, tables: [{name: orders}]}]",
            "models/near.sql": TABLE + "select * from {{ source('main', 'orders') }}",
            "models/far.sql": "{{ config(materialized='incremental', unique_key='id', "
            "database='lake', schema='marts') }} select * from {{ ref('near') }}",
        }
    )
    project.run_command("run")
    project.run_command("run")
    assert project.fetch_rows("from near") == [(1,)]
    assert query_other_database(project, "from main_marts.far") == [(1,)]
    project.run_command("docs generate")
    catalog = project.read_json("target/catalog.json")
    assert catalog["nodes"]["model.shop.far"]["metadata"]["database"] == "lake"
    assert list(catalog["sources"]) == ["source.shop.main.orders"]


@pytest.mark.parametrize("setting", [{"read_only": True}, {"options": {"read_only": True}}])
def test_a_read_only_attachment_is_not_written(project, setting):
    query_other_database(project, "create table orders as select 1 as id")
    project.write_profile(attach=[{"path": "other.duckdb", **setting}])
    project.write_files({"models/orders.sql": "{{ config(database='other') }} select 2 as id"})
    assert project.run_command("run", exit_code=1).contains("read-only")
    assert query_other_database(project, "from orders") == [(1,)]


def test_the_target_database_may_be_an_attachment(project):
    project.write_profile(path=":memory:", database="other", attach=[{"path": "other.duckdb"}])
    project.write_files(
        {"seeds/ids.csv": "id\n1\n", "models/one.sql": TABLE + "from {{ ref('ids') }}"}
    )
    project.run_command("build")
    assert query_other_database(project, "from one") == [(1,)]


def test_settings_reach_every_connection(project):
    project.write_profile(threads=4, settings={"TimeZone": "Asia/Tokyo", "integer_division": True})
    query = TABLE + "select current_setting('TimeZone') as zone, 7 / 2 as half"
    project.write_files({f"models/m{number}.sql": query for number in range(6)})
    project.run_command("run")
    for number in range(6):
        assert project.fetch_rows(f"from m{number}") == [("Asia/Tokyo", 3)]


def test_an_unknown_setting_is_reported(project):
    project.write_profile(settings={"memory_limt": "1GB"})
    project.write_files({"models/one.sql": "select 1 as id"})
    assert project.run_command("run", exit_code=2).contains("settings.memory_limt")


def test_built_in_extensions_need_no_download(project, offline):
    project.write_profile(extensions=["json", "parquet"], config_options=offline)
    project.write_files({"models/one.sql": TABLE + """select '{"id": 1}'::json ->> 'id' as id"""})
    project.run_command("run")
    assert project.fetch_rows("from one") == [("1",)]


def test_an_unavailable_extension_is_reported(project, offline):
    project.write_profile(extensions=["no_such_thing"], config_options=offline)
    project.write_files({"models/one.sql": "select 1 as id"})
    assert project.run_command("run", exit_code=2).contains("no_such_thing")


SECRET = {
    "type": "http",
    "name": "feed",
    "scope": ["http://127.0.0.1/a", "http://127.0.0.1/b"],
    "bearer_token": "it's-hush-1",
    "extra_http_headers": {"X-Api-Key": "hush-2-header"},
}


def test_secrets_are_created_and_never_shown(project, offline):
    project.write_profile(secrets=[SECRET], config_options=offline)
    project.write_files(
        {"models/one.sql": TABLE + "select name, len(scope) from duckdb_secrets() -- {{ target }}"}
    )
    commands = ["run --debug", "debug", "docs generate", "run --log-format json"]
    output = "".join(project.run_command(command).output for command in commands)
    assert project.fetch_rows("from one") == [("feed", 2)]
    assert "hush" not in output + read_all_artifacts(project)


@pytest.mark.parametrize(
    "invalid_setting", [{"verify_ssl": "hush-3-value"}, {"unheard_of": "hush-4-value"}]
)
def test_a_rejected_secret_is_not_shown(project, offline, invalid_setting):
    project.write_profile(secrets=[SECRET | invalid_setting], config_options=offline)
    project.write_files({"models/one.sql": "select 1 as id"})
    result = project.run_command("run --debug", exit_code=2)
    assert result.contains("profile's secrets")
    assert "hush" not in result.output + read_all_artifacts(project)


@pytest.mark.parametrize("password", ["hush", "hush-now"])
@pytest.mark.parametrize(
    "address", ["dbname=shop password={}", "x://me:{}@127.0.0.1/shop", "pwd = '{}' user=me"]
)
def test_a_password_in_an_attachment_is_not_shown(project, offline, address, password):
    attach = [{"path": address.format(password), "type": "no_such_kind", "alias": "other"}]
    attach[0]["options"] = {"token": password}
    project.write_profile(attach=attach, config_options=offline)
    output = project.run_command("debug", exit_code=1).output
    assert "hush" not in output + read_all_artifacts(project)


@pytest.mark.parametrize("value", ["hush", "hush-now", "'hush-quoted'", "hush'\"\\é"])
def test_every_secret_bearing_field_is_masked(project, offline, value):
    project.write_profile(
        attach=[{"path": "vault.duckdb", "options": {"ENCRYPTION_KEY": value, "api_key": [value]}}],
        settings={"s3_access_key_id": value, "extra_http_headers": {"X-Tenant": value}},
        config_options=offline | {"azure_storage_connection_string": value},
    )
    project.write_files({"models/one.sql": "select 1 as id /* {{ target }} */"})
    output = "".join(
        project.run_command(command, exit_code=[0, 1, 2]).output
        for command in ("debug", "debug --log-format json", "compile -s one", "run --debug")
    )
    assert "vault.duckdb" in output
    assert "hush" not in output + read_all_artifacts(project)


def test_a_database_in_memory_is_shared_by_the_threads_and_leaves_no_file(project):
    project.write_profile(path=":memory:", threads=4)
    project.write_files(
        {
            "seeds/ids.csv": "id\n1\n2\n",
            "models/doubled.sql": TABLE + "select id * 2 as id from {{ ref('ids') }}",
            "models/kept.sql": "{{ config(materialized='external') }} from {{ ref('doubled') }}",
            "tests/has_four.sql": "select 1 from {{ ref('kept') }} having max(id) <> 4",
        }
    )
    project.run_command("build")
    assert not list(project.root.glob("*.duckdb")) and not list(project.root.glob(":memory:*"))
    assert project.fetch_rows(f"from '{project.root}/kept.parquet' order by id") == [(2,), (4,)]


def test_external_models_are_found_again_in_memory(project):
    (project.root / "lake").mkdir()
    project.write_profile(path=":memory:", external_root="lake")
    project.write_files(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\n"
            "on-run-start: '{{ register_upstream_external_models() }}'\n"
            "models: {+materialized: external}",
            "landed/orders.csv": "id\n1\n",
            "models/sources.yml": "sources: [{name: raw, tables: [{name: orders}], "
            "meta: {external_location: 'landed/{name}.csv'}}]",
            "models/first.sql": "from {{ source('raw', 'orders') }}",
            "models/second.sql": "{{ config(format='csv') }} select id + 1 as id from {{ ref('first') }}",
        }
    )
    project.run_command("run -s first")
    project.run_command("run -s second")
    assert project.read_file("lake/second.csv") == "id\n2\n"


@pytest.mark.parametrize(
    "setting",
    [
        {"module_paths": "lib"},
        {"filesystems": [{"fs": "memory"}]},
        {"attach": "other.duckdb"},
        {"attach": [{"alias": "other"}]},
        {"secrets": [{"name": "untyped"}]},
        {"secrets": ["http"]},
        {"settings": ["threads"]},
        {"settings": {"default_order": "DESC"}},
        {"extensions": "json"},
        {"database": "not_the_file"},
    ],
    ids=str,
)
def test_an_unsupported_setting_is_rejected_by_name(project, offline, setting):
    project.write_profile(**setting, config_options=offline)
    project.write_files({"models/one.sql": "select 1 as id"})
    result = project.run_command("run", exit_code=2)
    assert result.contains("profile") and result.contains(*setting)
