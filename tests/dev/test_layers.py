from pathlib import Path

import pytest

from tools.layers import find_layer_violations

DECLARATIONS = """
add_layer(base LIBRARIES lib::Boost)
add_layer(sql DEPENDS base)
add_layer(sql/binder DEPENDS sql)
add_layer(adapter DEPENDS sql)  # DEPENDS sql/binder
add_layer(adapters/duckdb DEPENDS adapter
          LIBRARIES runtime::DuckDB)
add_layer(adapters/postgres
          DEPENDS base
                  adapter)
"""


def write_sources(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = root / "src" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


@pytest.mark.parametrize(
    ("name", "include", "expected"),
    [
        ("sql/a.cpp", '"base/text.h"', None),
        ("sql/lexer/a.h", '"sql/token.h"', None),
        ("sql/a.cpp", "<fmt/format.h>", None),
        ("adapters/duckdb/a.cpp", '"base/text.h"', None),
        ("adapters/postgres/a.cpp", '"adapter/session.h"', None),
        ("base/a.h", '"sql/lexer/token.h"', ":2: base does not depend on sql"),
        ("base/a.h", "<sql/token.h>", ":2: base does not depend on sql"),
        ("sql/a.h", '"sql/binder/scope.h"', ":2: sql does not depend on sql/binder"),
        ("adapter/a.h", '"sql/binder/scope.h"', ":2: adapter does not depend on sql/binder"),
        (
            "adapters/postgres/a.h",
            '"adapters/duckdb/api.h"',
            ":2: adapters/postgres does not depend on adapters/duckdb",
        ),
        ("base/a.h", '"../sql/token.h"', ":2: the path ../sql/token.h is not relative to src/"),
        ("sql/a.h", '"binder/scope.h"', ":2: the path binder/scope.h is not relative to src/"),
        ("adapters/a.h", "<map>", ": the file is in no layer of src/CMakeLists.txt"),
    ],
)
def test_includes_are_checked_against_dependencies(tmp_path: Path, name, include, expected):
    source = f"// first line\n#include {include}\n"
    write_sources(
        tmp_path, {"CMakeLists.txt": DECLARATIONS, "sql/binder/scope.h": "", name: source}
    )
    assert list(find_layer_violations(tmp_path)) == ([f"src/{name}{expected}"] if expected else [])


def test_a_dependency_cycle_is_rejected(tmp_path: Path):
    write_sources(tmp_path, {"CMakeLists.txt": "add_layer(a DEPENDS b)\nadd_layer(b DEPENDS a)\n"})
    with pytest.raises(SystemExit, match="a depends on b, which is not declared before it"):
        list(find_layer_violations(tmp_path))
