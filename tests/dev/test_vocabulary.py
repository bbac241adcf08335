from pathlib import Path

import pytest

from tools.vocabulary import find_vocabulary_violations


def find_violations(root: Path, name: str, text: str) -> list[str]:
    path = root / name
    path.parent.mkdir(parents=True)
    path.write_text(text)
    return [message.partition(";")[0] for message in find_vocabulary_violations(root)]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("src/a.cpp", "\nint out_folder, out_folder;", "src/a.cpp:2: out_folder contains 'folder'"),
        ("src/a.h", "/* a\n*/ class SQLSurgery;", "src/a.h:2: SQLSurgery contains 'surgery'"),
        ("src/a.h", "int n = 1'000, turn = '\"';", "src/a.h:1: turn contains 'turn'"),
        ("tools/a.py", 'f"{PEER_FOLDERS}"', "tools/a.py:1: PEER_FOLDERS contains 'folders'"),
        (
            "tests/cases/is_refused.yml",
            "",
            "tests/cases/is_refused.yml: is_refused contains 'refused'",
        ),
        ("src/upkeep/plan/a.cpp", "", "src/upkeep: upkeep contains 'upkeep'"),
    ],
)
def test_a_nonstandard_word_is_reported_once(tmp_path: Path, name, text, expected):
    assert find_violations(tmp_path, name, text) == [expected]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/a.cpp", "return amend(returns);  // folder"),
        ("src/a.cpp", 'f("\\" misfit", R"sql(" refusal )" wanted)sql");'),
        ("tests/a.py", "_drumlin_turns = 'folder'  # wanted"),
    ],
)
def test_substrings_literals_comments_and_allowed_names_pass(tmp_path: Path, name, text):
    assert find_violations(tmp_path, name, text) == []
