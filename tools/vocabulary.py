"""Rejects nonstandard words in the identifiers and file names of the source code.

Comments and string literals are not checked, so stored formats, JSON keys and dbt's messages may
contain any word.
"""

import re
import tokenize
from collections.abc import Iterator
from pathlib import Path

CHECKED_DIRECTORIES = ("bench", "src", "tests", "tools")

# Each key is a regular expression for one word of an identifier, and each value is its replacement.
REPLACEMENTS = {
    "afresh": "from_scratch",
    "beside": "staging or sibling",
    "chores?": "micro_scenario",
    "entrants?": "benchmark_target",
    "fleeting": "volatile",
    "folders?": "directory",
    "forgiving": "tolerance",
    "kinship": "overlap",
    "mend(s|ed|ing)?": "repair",
    "misfits?": "lossy_value",
    "overtaken": "write_conflict",
    "(im)?patien(ce|t|tly)": "timeout or retry",
    "refus(e|es|ed|al|als)": "reject",
    "rehears(e|es|ed|al|als)": "dry_run or deterministic_render",
    "roomy": "widened",
    "seize": "overwrite",
    "supplant(s|ed)?": "recreate",
    "surgery": "repair",
    "thoroughness": "options",
    "turns?": "version_token, work_item or iteration",
    "upkeep": "maintenance",
    "vanished": "missing",
    "(un)?wanted": "expected or requested",
}
# Names that a stored format, dbt or a library dictates.
ALLOWED_NAMES = {"_drumlin_turns", "ConnectionRefusedError"}

NONSTANDARD_WORD = re.compile("|".join(REPLACEMENTS))
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
CPP_TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/
    | (?:u8|[uUL])?R"(?P<delimiter>[^(\s]*)\(.*?\)(?P=delimiter)"
    | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | \d[\w']*
    | (?P<identifier>[A-Za-z_]\w*)""",
    re.VERBOSE | re.DOTALL,
)


def read_identifiers(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each identifier in a C++ or Python file."""
    if path.suffix == ".py":
        with tokenize.open(path) as file:
            for token in tokenize.generate_tokens(file.readline):
                if token.type == tokenize.NAME:
                    yield token.start[0], token.string
    elif path.suffix in (".h", ".cpp"):
        text, line_number, offset = path.read_text(), 1, 0
        for match in CPP_TOKEN.finditer(text):
            if match["identifier"]:
                line_number += text.count("\n", offset, match.start())
                offset = match.start()
                yield line_number, match["identifier"]


def check_name(name: str) -> Iterator[str]:
    """Yield a message for each nonstandard word in the snake_case or CamelCase `name`."""
    for word in [] if name in ALLOWED_NAMES else map(str.lower, WORD.findall(name)):
        if NONSTANDARD_WORD.fullmatch(word):
            pattern = next(pattern for pattern in REPLACEMENTS if re.fullmatch(pattern, word))
            yield f"{name} contains '{word}'; use {REPLACEMENTS[pattern]}"


def find_vocabulary_violations(root: Path) -> Iterator[str]:
    """Yield a message for each nonstandard file name, and for each name's first use in a file."""
    paths = (path for name in CHECKED_DIRECTORIES for path in (root / name).rglob("*"))
    reported_parts = set()
    for path in sorted(paths):
        relative = path.relative_to(root)
        if not path.is_file() or "__pycache__" in relative.parts:
            continue
        for part in (*reversed(relative.parents), relative):
            if part not in reported_parts:
                reported_parts.add(part)
                yield from (f"{part}: {message}" for message in check_name(part.stem))
        checked_names = set()
        for line_number, name in read_identifiers(path):
            if name not in checked_names:
                checked_names.add(name)
                yield from (f"{relative}:{line_number}: {message}" for message in check_name(name))
