"""Statements as text: comments, names and literals."""

import re

STRING = r"'(?:[^'\\]++|\\.|'')*+'|\$\$.*?\$\$"
PART = r'(?:"(?:[^"]|"")+"|[A-Za-z_][\w$]*)'
NAME = rf"{PART}(?:\.{PART})*"
TOKEN = re.compile(rf"""({STRING}|"(?:[^"]|"")*")|(--[^\n]*|//[^\n]*|/\*.*?\*/)|(;)""", re.S)
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "\0", "b": "\b", "f": "\f"}


class SqlError(Exception):
    def __init__(self, code, state, message):
        super().__init__(message)
        self.code, self.state = code, state


def make_compilation_error(message, code=1003, state="42000"):
    return SqlError(code, state, f"SQL compilation error:\n{message}")


def make_not_found_error(object_kind, name, code=2003):
    return make_compilation_error(
        f"{object_kind} '{name}' does not exist or not authorized.", code, "02000"
    )


def extract_single_statement(text):
    """The text with its comments blanked. A request holds one statement."""
    ends = []

    def blank_comment(found):
        if found[3]:
            ends.append(found.start())
        return found[1] or re.sub(r"[^\n]", " ", found[0])

    clean = TOKEN.sub(blank_comment, text)
    fragments = [clean[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]
    count = sum(bool(fragment.strip()) for fragment in fragments)
    if count > 1:
        message = f"Actual statement count {count} did not match the desired statement count 1."
        raise SqlError(8, "0A000", message)
    if count == 0:
        raise make_compilation_error("Empty SQL statement.", 900)
    return clean.rstrip()


def parse_name(name):
    """The stored names that a dotted name stands for."""
    return [
        part[1:-1].replace('""', '"') if part[0] == '"' else part.upper()
        for part in re.findall(PART, name)
    ]


def parse_string_literal(literal):
    if literal[0] == "$":
        return literal[2:-2]
    body = literal[1:-1]
    if "\\" not in body:
        return body.replace("''", "'")
    return re.sub(r"\\(.)|''", lambda m: ESCAPES.get(m[1], m[1] or "'"), body, flags=re.S)


def split_list(text):
    """Split at the commas that are outside parentheses and quotes."""
    fragments, depth, start = [], 0, 0
    for found in re.finditer(rf'{STRING}|"[^"]*"|[(),]', text, re.S):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if found[0] == "," and depth == 0:
            fragments.append(text[start : found.start()].strip())
            start = found.end()
    return [*fragments, text[start:].strip()]


def split_parenthesized(text):
    """The content of the parenthesis at the start of the text, and the text after it."""
    depth = 0
    for found in re.finditer(rf'{STRING}|"[^"]*"|[()]', text, re.S):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if depth == 0:
            return text[1 : found.start()], text[found.end() :].lstrip()
    raise make_compilation_error("syntax error: unclosed bracket")


def compile_pattern(template):
    """A regular expression for a statement, in which a space is any white space."""
    source = template.replace(" ", r"\s+").replace("NAME", NAME).replace("STRING", STRING)
    return re.compile(source, re.I | re.S)


def encode_case(name):
    """A name for DuckDB, which ignores case, that differs wherever Snowflake's would."""
    if name == name.upper():
        return name
    return name + "\x1f" + "".join("1" if letter.islower() else "0" for letter in name)


def decode_case(name):
    return name.split("\x1f")[0] if "\x1f" in name else name.upper()


def quote_duckdb_name(name):
    return '"' + encode_case(name).replace('"', '""') + '"'
