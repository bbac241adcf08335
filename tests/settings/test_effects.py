"""The settings of inventory.yml that no other test covers: each changes what a command prints."""

import pytest
import yaml

MODEL = {"models/one.sql": "select 1 as id"}
WARNING = {"models/one.sql": "{% do exceptions.warn('careful') if execute %} select 1 as id"}
PACKAGE = {"dbt_packages/tools/dbt_project.yml": "name: tools"}
GENERIC_TEST = "{% test known(model, arguments=none) %}{{ print('got ' ~ arguments) }}select 1 where false{% endtest %}"
SEMANTIC_LAYER = {
    "models/one.sql": "select 1 as id, current_date as day",
    "models/layer.yml": """
semantic_models:
  - name: sales
    model: ref('one')
    defaults: {agg_time_dimension: day}
    entities: [{name: id, type: primary}]
    dimensions: [{name: day, type: time, type_params: {time_granularity: day}}]
    measures: [{name: total, agg: sum, expr: id}]
metrics: [{name: total, label: Total, type: simple, type_params: {measure: total}}]
saved_queries: [{name: daily, query_params: {metrics: [total]}}]""",
}


def observe_command(project, command):
    """The command's output and log file, its exit code, and the files that exist after it."""
    result = project.run_command(command, exit_code=(0, 1, 2))
    paths = [str(path.relative_to(project.root)) for path in project.root.rglob("*")]
    log_path = project.root / "logs/dbt.log"
    log = log_path.read_text() if log_path.exists() else ""
    log_path.unlink(missing_ok=True)
    (project.root / "target/manifest.json").unlink(missing_ok=True)
    log_lines = "".join(f"log: {line}\n" for line in log.splitlines())
    return f"{result.output}\nexit code {result.exit_code}\n{log_lines}" + "\n".join(paths)


def check_project_setting(project, settings, files, command, phrase):
    """`phrase` must be observed either without `settings` in dbt_project.yml or with them."""
    project.write_files(files)
    before = observe_command(project, command)
    current = yaml.safe_load(project.read_file("dbt_project.yml"))
    project.write_files({"dbt_project.yml": yaml.safe_dump(current | settings)})
    after = observe_command(project, command)
    assert (phrase in before) != (phrase in after), f"{before}\n----\n{after}"


# fmt: off
@pytest.mark.parametrize(("flag", "value", "files", "command", "phrase"), [
    ("allow_jinja_file_extensions", True, {"models/one.sql.j2": "select 1"}, "ls", "shop.one"),
    ("debug", True, MODEL, "run --no-reuse --log-level-file none", "create or replace view"),
    ("duckdb_float_as_double", True, {}, "compile --inline '{{ dbt.type_float() }}'", "DOUBLE"),
    ("enable_truthy_nulls_equals_macro", True, {}, "compile --inline \"{{ equals('a', 'b') }}\"", "(a = b)"),
    ("fail_fast", True, {"models/a.sql": "select x", "models/b.sql": "select y"}, "run --threads 1", "ERROR=2"),
    ("log_format", "json", MODEL, "run --log-level-file none", '"level"'),
    ("log_format_file", "json", MODEL, "run", 'log: {"'),
    ("log_level", "error", MODEL, "run --log-level-file none", "PASS=1"),
    ("log_level_file", "info", MODEL, "run --no-reuse", "create or replace view"),
    ("printer_width", 200, MODEL, "run", "." * 100),
    ("use_colors", False, MODEL, "compile --inline 'colors {{ flags.USE_COLORS }}'", "colors True"),
    ("version_check", False, {"dbt_project.yml": "name: shop\nprofile: shop\nrequire-dbt-version: '>=9.0.0'"}, "parse", "exit code 0"),
    ("warn_error", True, WARNING, "run", "exit code 0"),
    ("warn_error_options", {"error": "all"}, WARNING, "run", "exit code 0"),
    ("write_json", False, MODEL, "run", "target/manifest.json"),
    ("require_corrected_analysis_fqns", True, {"analyses/one.sql": "select 1"}, "ls --resource-type analysis", "shop.analysis.one"),
    ("require_explicit_package_overrides_for_builtin_materializations", False,
     MODEL | PACKAGE | {"dbt_packages/tools/macros/view.sql": "{% materialization view, adapter='duckdb' %}{{ exceptions.raise_compiler_error('packaged') }}{% endmaterialization %}"},
     "run", "packaged"),
    ("require_generic_test_arguments_property", False,
     MODEL | {"macros/known.sql": GENERIC_TEST, "models/one.yml": "models: [{name: one, data_tests: [{known: {arguments: {}}}]}]"},
     "compile", "got {}"),
    ("require_ref_searches_node_package_before_root", True,
     PACKAGE | {"models/one.sql": "{{ config(alias='root_one') }} select 1", "dbt_packages/tools/models/one.sql": "select 2", "dbt_packages/tools/models/two.sql": "select * from {{ ref('one') }}"},
     "compile -s two", "root_one"),
    ("require_resource_names_without_spaces", False, {"models/o ne.sql": "select 1"}, "parse", "exit code 0"),
    ("require_source_and_semantic_model_names_without_spaces", True, {"models/raw.yml": "sources: [{name: r aw, tables: [{name: t}]}]"}, "parse", "cannot contain spaces"),
    ("require_sql_header_in_test_configs", True, {"tests/one.sql": "{{ config(sql_header='create temp table t as select 1 where false;') }} from t"}, "test", "exit code 0"),
    ("require_unique_project_resource_names", True, {"models/one.sql": "{{ config(alias='other') }} select 1", "seeds/one.csv": "id\n1\n"}, "parse", "exit code 0"),
    ("validate_macro_args", False, {"macros/m.sql": "{% macro m(a) %}{% endmacro %}", "macros/m.yml": "macros: [{name: m, arguments: [{name: b}]}]"}, "parse --warn-error", "exit code 0"),
])
def test_a_project_flag_has_an_effect(project, flag, value, files, command, phrase):
    check_project_setting(project, {"flags": {flag: value}}, files, command, phrase)


@pytest.mark.parametrize(("key", "value", "files", "command", "phrase"), [
    ("model-paths", ["x"], {"x/one.sql": "select 1"}, "ls", "shop.one"),
    ("source-paths", ["x"], {"x/one.sql": "select 1"}, "ls", "shop.one"),
    ("seed-paths", ["x"], {"x/one.csv": "id\n1\n"}, "ls", "shop.one"),
    ("data-paths", ["x"], {"x/one.csv": "id\n1\n"}, "ls", "shop.one"),
    ("test-paths", ["x"], {"x/one.sql": "select 1"}, "ls", "shop.one"),
    ("analysis-paths", ["x"], {"x/one.sql": "select 1"}, "ls --resource-type analysis", "analysis.one"),
    ("function-paths", ["x"], {"x/one.sql": "1", "x/one.yml": "functions: [{name: one, returns: {data_type: int}}]"}, "ls", "shop.one"),
    ("snapshot-paths", ["x"], {"x/one.sql": "{% snapshot one %}{{ config(unique_key='id', strategy='check', check_cols='all') }}select 1{% endsnapshot %}"}, "ls", "shop.one"),
    ("macro-paths", ["x"], {"x/m.sql": "{% macro m() %}{% endmacro %}"}, "run-operation m", "exit code 0"),
    ("docs-paths", ["x"], MODEL | {"x/d.md": "{% docs d %}Text{% enddocs %}", "models/one.yml": "models: [{name: one, description: '{{ doc(\"d\") }}'}]"}, "parse", "exit code 0"),
    ("asset-paths", ["x"], MODEL | {"x/logo.txt": "logo"}, "docs generate", "target/x/logo.txt"),
    ("log-path", "x", MODEL, "run", "x/dbt.log"),
    ("target-path", "x", MODEL, "run", "x/manifest.json"),
    ("packages-install-path", "x", {"x/tools/dbt_project.yml": "name: tools", "x/tools/models/one.sql": "select 1"}, "ls", "tools.one"),
    ("profile", "other", MODEL, "parse", "exit code 0"),
    ("quoting", {"identifier": False}, MODEL, "compile --inline \"{{ ref('one') }}\"", '"main".one'),
    ("require-dbt-version", ">=9.0.0", MODEL, "parse", "exit code 0"),
    ("version", "7.7.7", {}, "compile --inline '{{ adapter.config.version }}'", "7.7.7"),
    ("name", "store", MODEL, "ls", "store.one"),
    ("models", {"+enabled": False}, MODEL, "ls", "shop.one"),
    ("models", {"+docs": {"node_color": "teal"}}, MODEL, "ls --output json", "teal"),
    ("seeds", {"+enabled": False}, {"seeds/one.csv": "id\n1\n"}, "ls", "shop.one"),
    ("tests", {"+enabled": False}, {"tests/one.sql": "select 1"}, "ls", "shop.one"),
    ("data_tests", {"+limit": 1}, {"tests/one.sql": "from range(7)"}, "test", "7 results"),
    ("sources", {"+enabled": False}, {"models/raw.yml": "sources: [{name: raw, tables: [{name: t}]}]"}, "ls", "shop.raw.t"),
    ("exposures", {"+enabled": False}, {"models/e.yml": "exposures: [{name: e, type: ml, owner: {name: Ada}}]"}, "ls", "exposure:shop.e"),
    ("unit_tests", {"+enabled": False}, MODEL | {"models/u.yml": "unit_tests: [{name: u, model: one, given: [], expect: {rows: []}}]"}, "ls", "unit_test:shop"),
    ("analyses", {"+enabled": False}, {"analyses/one.sql": "select 1", "dbt_project.yml": "name: shop\nprofile: shop\nflags: {require_corrected_analysis_fqns: true}"}, "ls --resource-type analysis", "shop.one"),
    ("snapshots", {"+target_database": "archive"}, {"snapshots/s.sql": "{% snapshot s %}{{ config(unique_key='id', strategy='check', check_cols='all') }}select 1{% endsnapshot %}"}, "compile --inline \"{{ ref('s') }}\"", '"archive".'),
    ("functions", {"+enabled": False}, {"functions/one.sql": "1", "functions/one.yml": "functions: [{name: one, returns: {data_type: int}}]"}, "ls", "shop.one"),
    ("metrics", {"+meta": {"team": "finance"}}, SEMANTIC_LAYER, "ls --output json", "finance"),
    ("semantic-models", {"+meta": {"team": "finance"}}, SEMANTIC_LAYER, "ls --output json", "finance"),
    ("saved-queries", {"+enabled": False}, SEMANTIC_LAYER, "ls", "saved_query:shop.daily"),
])
def test_a_project_key_has_an_effect(project, key, value, files, command, phrase):
    check_project_setting(project, {key: value}, files, command, phrase)


@pytest.mark.parametrize(("command", "flags", "files", "phrase"), [
    ("debug", "--config-dir", {}, "Connection test"),
    ("debug", "--connection", {}, "found and valid"),
    ("ls", "--exclude-resource-types model", MODEL, "shop.one"),
    ("ls", "--resource-types seed", MODEL, "shop.one"),
    ("ls", "--profiles-dir models", MODEL, "exit code 0"),
    ("ls", "--profile other", MODEL, "exit code 0"),
    ("ls", "--project-dir models", MODEL, "exit code 0"),
    ("show", "--inline-direct 'select 6 * 7 as answer'", {}, "| answer"),
    ("run --no-reuse --log-level-file none", "--debug", MODEL, "create or replace view"),
    ("run --log-level-file none", "--log-level error", MODEL, "PASS=1"),
    ("run --no-reuse", "--log-level-file info", MODEL, "create or replace view"),
    ("run --log-path x", "--log-file-max-bytes 1", MODEL, "dbt.log.1"),
    ("run", "--printer-width 200", MODEL, "." * 100),
    ("run --threads 3", "--single-threaded", MODEL, "3 threads"),
    ("run", "--no-write-json", MODEL, "target/manifest.json"),
    ("compile --inline 'colors {{ flags.USE_COLORS }}'", "--no-use-colors", {}, "colors True"),
    ("compile -s two", "--no-inject-ephemeral-ctes", {"models/one.sql": "{{ config(materialized='ephemeral') }} select 42", "models/two.sql": "from {{ ref('one') }}"}, "select 42"),
    ("deps --add-package ./tools", "--source local", {"tools/dbt_project.yml": "name: tools"}, "exit code 0"),
])
def test_a_command_line_flag_has_an_effect(project, command, flags, files, phrase):
    project.write_files(files)
    before = observe_command(project, command)
    after = observe_command(project, f"{command} {flags}")
    assert (phrase in before) != (phrase in after), f"{before}\n----\n{after}"
# fmt: on


def test_restrict_access_hides_protected_models(project):
    project.write_files(
        PACKAGE
        | {
            "dbt_packages/tools/models/one.sql": "select 1",
            "models/two.sql": "from {{ ref('one') }}",
        }
    )
    project.run_command("parse")
    project.write_files(
        {"dbt_packages/tools/dbt_project.yml": "name: tools\nrestrict-access: true"}
    )
    assert project.run_command("parse", exit_code=2).contains("protected")


def test_init_can_skip_the_profile(project):
    project.run_command("init store --skip-profile-setup --skip-debug")
    assert {path.name for path in (project.root / "store").glob("*.yml")} == {"dbt_project.yml"}


@pytest.mark.parametrize(
    "flags",
    [
        "--defer --defer-state saved --favor-state",
        "--deprecated-defer --deprecated-state saved --deprecated-favor-state",
    ],
)
def test_favor_state_defers_to_a_parent_that_is_built_here(project, flags):
    project.write_files(MODEL | {"models/two.sql": "from {{ ref('one') }}"})
    project.write_profile(schema="production")
    project.run_command("run --target-path saved")
    project.write_profile()
    project.run_command("run")
    assert project.run_command(f"compile -s two {flags}").contains('"production"."one"')


@pytest.mark.parametrize(
    ("config", "rows"),
    [
        ("unique_key='id', predicates=['false']", [(1, "a"), (1, "b")]),
        ("incremental_strategy='merge', merge_on_using_columns=['id']", [(1, "b")]),
        ("incremental_strategy='insert_overwrite', overwrite_columns=['id']", [(1, None)]),
    ],
)
def test_an_incremental_config_has_an_effect(project, config, rows):
    project.write_files(
        {
            "models/one.sql": f"{{{{ config(materialized='incremental', {config}) }}}}"
            "select 1 as id, '{{ 'b' if is_incremental() else 'a' }}' as label"
        }
    )
    project.run_command("run")
    project.run_command("run")
    assert project.fetch_rows("from one order by all") == rows


@pytest.mark.parametrize(
    "setting", ["csv_read_options", "json_read_options", "parquet_read_options"]
)
def test_read_options_reach_an_external_models_view(project, setting):
    config = {"location": f"one.{setting.partition('_')[0]}", setting: {"filename": True}}
    project.write_files(
        {"models/one.sql": f"{{{{ config(materialized='external', **{config}) }}}} select 1 as id"}
    )
    project.run_command("run")
    assert project.run_command("show --inline 'select filename from one'").contains(
        config["location"]
    )


def test_quoting_of_a_source_applies_to_its_tables(project):
    project.write_files(
        {"models/raw.yml": "sources: [{name: raw, quoting: {schema: false}, tables: [{name: t}]}]"}
    )
    assert project.run_command(["compile", "--inline", "{{ source('raw', 't') }}"]).contains(
        '.raw."t"'
    )


def test_a_test_may_pass_custom_arguments_to_ref(project):
    flags = "flags: {support_custom_ref_kwargs: true}"
    project.write_files(
        MODEL
        | {
            "dbt_project.yml": project.read_file("dbt_project.yml") + flags,
            "macros/ref.sql": """{% macro ref(name, label='') %}{{ print('label ' ~ label) }}
                {{ return(builtins.ref(name)) }}{% endmacro %}""",
            "models/two.sql": "from {{ ref('one') }}",
            "models/two.yml": """
models:
  - name: two
    columns:
      - name: id
        data_tests: [relationships: {arguments: {to: "ref('one', label='data')", field: id}}]
unit_tests:
  - name: copies
    model: two
    given: [{input: "ref('one', label='unit')", rows: [{id: 5}]}]
    expect: {rows: [{id: 5}]}""",
        }
    )
    result = project.run_command("build")
    assert result.contains("label data") and result.contains("PASS=4")


def test_print_can_be_turned_off_by_its_old_name(project):
    project.write_files({"models/one.sql": "{{ print('hello') }} select 1"})
    assert project.run_command("run --deprecated-print").contains("hello")
    assert not project.run_command("run --deprecated-no-print").contains("hello")


def test_docs_serve_binds_to_the_given_host(project):
    project.write_files(MODEL)
    project.run_command("docs generate")
    with project.start_command("docs serve --no-browser --port 0 --host 127.0.0.2") as process:
        try:
            assert "127.0.0.2" in next(line for line in process.stdout if "http://" in line)
        finally:
            process.kill()


def test_retries_warns_that_no_statement_is_repeated(project):
    project.write_files(MODEL)
    project.write_profile(retries={"query_attempts": 3})
    assert project.run_command("run").contains("retries.query_attempts is ignored")
