"""Where `drumlin check` reports an error, and in which forms."""

import pytest

from contract.test_check import run_check


@pytest.fixture(autouse=True)
def create_source(project):
    project.execute_sql("create table raw (id int, amount int, seen timestamp)")


def get_locations(document):
    return [(error["file"], error["line"], error["column"]) for error in document["errors"]]


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [
        ("\n\n  select amuont from raw", 3, 10),
        ("{# a\nb #}\r\nselect\r\n  id,\r\n  'é', amuont from raw", 5, 8),
        (
            "select\n{%- for n in range(3) %}\n  amuont as a{{ n }},\n{%- endfor %}\n1 from raw",
            3,
            3,
        ),
        ("select\n  id,\n  {{ twice('amuont') }} as b\nfrom raw", 3, None),
        ("select\n  {{ twice('id') }} as b,\n  amuont\nfrom raw", 3, 3),
        ("{% set q %}\n  select amuont\n  from raw\n{% endset %}\n\n{{ q | trim }}", 2, 10),
        ("select\n  amuont\nfrom {{ ref('inlined') }}", 2, 3),
    ],
)
def test_an_error_is_located_in_the_model_file(project, text, line, column):
    project.write_files(
        {
            "macros/m.sql": "{% macro twice(x) %}\n\n2 *\n{{ x }}\n{% endmacro %}",
            "models/inlined.sql": "{{ config(materialized='ephemeral') }}\nselect *\nfrom raw",
            "models/m.sql": text,
        }
    )
    document = run_check(project)
    assert get_locations(document) == [("models/m.sql", line, column)]
    [error] = document["errors"]
    assert error["source_line"] == text.splitlines()[line - 1]
    assert error["hint"] == "did you mean 'amount'?"


def test_snapshots_tests_and_ephemeral_models_are_located_in_their_own_files(project):
    config = "{{ config(unique_key='id', strategy='check', check_cols='all') }}"
    project.write_files(
        {
            "snapshots/s.sql": f"{{% snapshot first %}}{config} select * from raw {{% endsnapshot %}}\n"
            f"{{% snapshot second %}}\n{config}\nselect id, absent from raw\n{{% endsnapshot %}}",
            "models/inlined.sql": "{{ config(materialized='ephemeral') }}\nselect id, absent from raw",
            "models/m.sql": "select id from {{ ref('inlined') }}",
            "models/schema.yml": "models:\n  - name: m\n    columns:\n      - name: di\n"
            "        data_tests:\n          - unique\n",
        }
    )
    assert sorted(get_locations(run_check(project))) == [
        ("models/inlined.sql", 2, 12),
        ("models/schema.yml", 6, None),
        ("snapshots/s.sql", 4, 12),
    ]


def test_both_branches_of_is_incremental_are_checked(project):
    project.write_files(
        {
            "models/m.sql": """{{ config(materialized='incremental') }}
            select id, seen as loaded, typo from raw
            {% if is_incremental() %} where seen > (select max(t.seen) from {{ this }} t)
            {% else %} where sene is not null {% endif %}"""
        }
    )
    assert sorted(line for _, line, _ in get_locations(run_check(project))) == [2, 3, 4]


def test_settings_that_name_a_missing_column_are_reported_where_they_are_set(project):
    project.write_files(
        {
            "models/keyed.sql": "{{ config(\n  materialized='incremental',\n  unique_key=[\n"
            "    'id',\n    'amuont']) }}\nselect * from raw",
            "models/timed.sql": "select * from raw",
            "models/schema.yml": "models:\n  - name: timed\n    config:\n      event_time: sene\n",
            "snapshots/s.yml": "snapshots:\n  - name: s\n    relation: ref('timed')\n    config:\n"
            "      strategy: check\n      unique_key: id\n      check_cols: ['lower(stauts)']\n",
        }
    )
    document = run_check(project)
    assert {(e["file"], e["line"]): e["message"].split(",")[0] for e in document["errors"]} == {
        ("models/keyed.sql", 5): "unique_key names 'amuont'",
        ("models/schema.yml", 4): "event_time names 'sene'",
        ("snapshots/s.yml", 7): "check_cols names 'stauts'",
    }


def test_the_text_has_every_error_and_a_summary(project):
    project.write_files(
        {
            "models/m.sql": "select amuont, id from raw a, raw b",
            "models/opaque.sql": "frobnicate raw",
        }
    )
    result = project.run_command("check", exit_code=1, env={"GITHUB_ACTIONS": ""})
    assert result.contains("--> models/m.sql:1:8 | select amuont, id from raw a, raw b | ^")
    assert result.contains("--> models/m.sql:1:16")
    assert result.contains("Did not analyse model opaque")
    assert result.contains("Checked 2 queries: 2 errors; 1 not analysed.")
    assert not result.contains("::error")


def test_github_annotations_are_escaped_and_relative_to_the_checkout(project):
    project.write_files({"models/a,b/m.sql": 'select "100%\n::warning::" from raw'})
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": project.root.parent}
    result = project.run_command("check", exit_code=1, env=variables)
    [annotation] = [line for line in result.output.splitlines() if line.lstrip().startswith("::")]
    path = f"{project.root.name}/models/a%2Cb/m.sql"
    assert annotation.startswith(f"::error file={path},line=1,col=8,title=model m::")
    assert "100%25%0A::warning::" in annotation
