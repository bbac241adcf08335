"""YAML, JSON and Decimal on generated inputs, compared with PyYAML and Python."""

import json
import random

import pytest
import yaml

from jinja.oracle import SEEDS, Oracle

pytestmark = pytest.mark.parametrize("seed", SEEDS)

WORDS = [
    "",
    "a b",
    "yes",
    "1.0",
    "010",
    "2024-01-01",
    "é😀",
    "a: b",
    "two\nlines",
    " x",
    "it's",
    "~",
]
SCALARS = [*WORDS, "word " * 30, None, True, 0, -5, 10**25, 1.5, 1e17, 1e-7]


def generate_document(rng: random.Random, depth: int = 3) -> object:
    kind = rng.random() if depth else 1
    if kind < 0.3:
        return [generate_document(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if kind < 0.6:
        return {
            key: generate_document(rng, depth - 1)
            for key in rng.sample(WORDS[1:], rng.randint(0, 3))
        }
    return rng.choice(SCALARS)


def test_plain_scalars(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    fragments = [
        "0",
        "1",
        "7",
        "9",
        "59",
        "_",
        ".",
        ".",
        ":3",
        "-",
        "+",
        "e",
        "e+3",
        "0x",
        "0b",
        "F",
        "inf",
        ".NaN",
        "Yes",
        "oFF",
        "NULL",
        "2024-02-03",
        "-1-2",
    ]
    fragments += ["2024-2-3 4:05:06", "2024-02-30", "2024-02-03T04:05:06.5", "Z", " -5", "+05:30"]
    scalars = ["".join(rng.choices(fragments, k=rng.randint(1, 3))) for _ in range(1200)]
    oracle.check_templates(f"{{{{ load_yaml({'key: ' + scalar!r}) }}}}" for scalar in scalars)


def test_documents_are_read_and_written(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    documents = [generate_document(rng) for _ in range(120)]
    templates = []
    for index, document in enumerate(documents):
        flow = yaml.safe_dump(document, default_flow_style=rng.choice([True, False]))
        templates += [
            f"{{{{ load_yaml({flow!r}) }}}}",
            f"{{{{ load_json({json.dumps(document)!r}) }}}}",
            f"{{{{ dump_yaml(documents[{index}]) }}}}",
            f"{{{{ dump_json(documents[{index}]) }}}}",
        ]
    oracle.check_templates(templates, {"documents": documents}, valid=1)


def test_decimals(oracle: Oracle, seed: int) -> None:
    rng = random.Random(seed)
    digits = ["0", "0.00", "1", "-2.50", "3", "0.125", "1E+3", "99.995", "1e-9", "1" * 30 + ".5"]
    uses = [
        "X+X",
        "X-X",
        "X*X",
        "X/X",
        "X*3",
        "7-X",
        "X**2",
        "X<X",
        "X==1",
        "X==0.125",
        "X+0.5",
        "-X",
        "X|abs",
        "X|int",
        "X|float",
        "X|round(2)",
        "X.normalize()",
        "'{:,.2f}'.format(X)",
        "'{:.1%}'.format(X)",
        "'{:.2e}'.format(X)",
        "'%.1f'%X",
        "'{:>9}'.format(X)",
        "{1:2}[X]",
        "decimal('-7.5')//2",
        "decimal('-7.5')%2",
    ]

    def generate_template() -> str:
        use = rng.choice(uses)
        numbers = digits[:-1] if "round" in use else digits
        parts = (f"decimal('{rng.choice(numbers)}')" if part == "X" else part for part in use)
        return f"{{{{ [{''.join(parts)}] }}}}"

    oracle.check_templates(generate_template() for _ in range(500))
