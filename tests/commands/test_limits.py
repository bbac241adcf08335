"""Input that is built to exhaust memory or the stack causes an ordinary error."""

import pytest

NESTING_DEPTH = 100_000
ALIAS_BOMB = "a0: &a0 [x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
MALICIOUS_INPUTS = {
    "alias bomb": ({"models/a.yml": ALIAS_BOMB}, 2, "limit"),
    "nested yaml": ({"models/a.yml": "a: " + "[" * NESTING_DEPTH}, 2, "limit"),
    "nested jinja": (
        {"models/a.sql": "{{ " + "(" * NESTING_DEPTH + "1" + ")" * NESTING_DEPTH + " }}"},
        2,
        "a.sql",
    ),
    "nested sql": (
        {"models/a.sql": "select " + "(" * NESTING_DEPTH + "1" + ")" * NESTING_DEPTH},
        1,
        "limit",
    ),
    "cycle": ({"models/a.sql": "{{ ref('b') }}", "models/b.sql": "{{ ref('a') }}"}, 2, "cycle"),
}


@pytest.mark.parametrize("name", MALICIOUS_INPUTS)
def test_malicious_input_is_rejected(project, name):
    files, code, cause = MALICIOUS_INPUTS[name]
    project.write_files(files)
    assert project.run_command("run", exit_code=code).contains(cause)
