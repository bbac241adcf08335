"""Stages, which here are directories named by a `file://` URL, and loading from them."""

import csv
import hashlib
import json
from pathlib import Path

import pyarrow as pa
from fakesnow import statement_type

from server import datatypes, results
from server.ddl import extract_settings
from server.dml import insert_table
from server.show import matches_pattern, resolve_schema_name
from server.text import (
    SqlError,
    compile_pattern,
    make_not_found_error,
    parse_name,
    parse_string_literal,
)


def create_stage_object(session, object_kind, name_text, remainder):
    name = session.qualify_name(parse_name(name_text))
    schema = session.get_schema(name)
    container = schema.stages if object_kind.lower() == "stage" else schema.file_formats
    container[name[2]] = extract_settings(remainder)[0]


def look_up_object(session, object_kind, name_text):
    name = session.qualify_name(parse_name(name_text))
    found = getattr(session.get_schema(name), object_kind).get(name[2])
    if found is None:
        raise make_not_found_error(object_kind[:-1].replace("_", " ").capitalize(), ".".join(name))
    return found


def resolve_location(session, location):
    """The stage's settings, the path in its URL, and the rest of the location."""
    name, prefix = (
        compile_pattern(r"@(NAME)/?(.*)").fullmatch(parse_string_literal(location)).groups()
    )
    stage = look_up_object(session, "stages", name)
    return stage, stage["url"].removeprefix("file://"), prefix


def compute_digest(stage, path):
    """An encrypted file's MD5 differs for each upload; its modification time simulates that."""
    key = str(path.stat().st_mtime_ns) if "encryption" in stage else ""
    return hashlib.md5(key.encode() + path.read_bytes()).hexdigest()


def show_stages(session, like_pattern, name_text):
    stages = session.get_schema(resolve_schema_name(session, name_text)).stages
    rows = [
        [name, stage["url"]]
        for name, stage in stages.items()
        if matches_pattern(name, like_pattern)
    ]
    return results.make_listing(["name", "url"], rows)


def list_files(session, location):
    stage, directory, prefix = resolve_location(session, location)
    rows = [
        [f"file://{path}", path.stat().st_size, compute_digest(stage, path), ""]
        for path in sorted(Path(directory).rglob("*"))
        if path.is_file() and str(path.relative_to(directory)).startswith(prefix)
    ]
    return results.make_listing(["name", "size", "md5", "last_modified"], rows, numbers=["size"])


def read_file(session, location, file, format_name):
    """The file's rows, and the DuckDB query that infers their types."""
    _, directory, prefix = resolve_location(session, location)
    path = Path(directory + prefix + parse_string_literal(file))  # Snowflake adds no separator.
    if not path.is_file():
        raise SqlError(100112, "22000", f"Remote file '{path}' was not found.")
    settings = look_up_object(session, "file_formats", parse_string_literal(format_name))
    kind, duck = settings["type"].lower(), session.account.duck
    if kind != "csv":
        guessed = duck.read_parquet(str(path)) if kind == "parquet" else duck.read_json(str(path))
        rows = guessed.to_arrow_table()
        if kind == "json":
            lines = [json.loads(line) for line in path.read_text().splitlines() if line]
            rows = build_text_table(
                guessed.columns, [[row.get(n) for n in guessed.columns] for row in lines]
            )
        return rows, guessed
    delimiter = settings.get("field_delimiter", ",")
    with path.open(newline="", encoding="utf-8-sig") as text:
        names, *lines = filter(None, csv.reader(text, delimiter=delimiter))
    if ragged := [line for line in lines if len(line) != len(names)]:
        counts = f"({len(ragged[0])}) does not match that of the corresponding table ({len(names)})"
        raise SqlError(100080, "22000", f"Number of columns in file {counts}")
    rows = build_text_table(names, [[cell or None for cell in line] for line in lines])
    return rows, duck.read_csv(str(path), header=True, sep=delimiter)


def build_text_table(names, lines):
    def format_cell(cell):
        return cell if cell is None or isinstance(cell, str) else json.dumps(cell)

    return pa.table(
        [pa.array([format_cell(x[i]) for x in lines], "string") for i in range(len(names))], names
    )


def infer_schema(session, location, file, format_name):
    """Digits are a number, even after a leading zero."""
    rows, guessed = read_file(session, location, file, format_name)
    is_csv = (
        look_up_object(session, "file_formats", parse_string_literal(format_name))["type"].lower()
        == "csv"
    )
    found = []
    for name, kind in zip(guessed.columns, guessed.types, strict=True):
        cells = [cell for cell in rows[name].to_pylist() if cell] if is_csv else []
        inferred_type = datatypes.convert_duckdb_type(str(kind)).replace(datatypes.TEXT, "TEXT")
        if cells and all(cell.replace(".", "", 1).lstrip("-").isdigit() for cell in cells):
            scale = max(len(cell.partition(".")[2]) for cell in cells)
            inferred_type = (
                f"NUMBER({max(len(c.partition('.')[0]) for c in cells) + scale}, {scale})"
            )
        found.append([name.upper(), inferred_type])
    return results.make_listing(["COLUMN_NAME", "TYPE"], found, statement_type.SELECT)


def copy_into_table(session, name_text, location, file, format_name):
    rows, _ = read_file(session, location, file, format_name)
    table = parse_name(name_text)
    stored = {
        column.name.upper(): column.name for column in session.require_relation(table).columns
    }
    shared = [name for name in rows.column_names if name.upper() in stored]
    insert_table(session, table, [stored[name.upper()] for name in shared], rows.select(shared))
    loaded_files = [[parse_string_literal(file), "LOADED", len(rows)]]
    return results.make_listing(
        ["file", "status", "rows_loaded"], loaded_files, statement_type.COPY, ["rows_loaded"]
    )


DEFINITIONS = {
    r"create (?:or replace )?(?:temporary )?(stage|file format) (NAME)\s*(.*)": create_stage_object
}
STATEMENTS = {
    r"show stages like (STRING) in schema (NAME)": show_stages,
    r"list (STRING)": list_files,
    r"select column_name, type from table\(infer_schema\(location => (STRING), files => \((STRING)\), "
    r"file_format => (STRING), ignore_case => true\)\) order by order_id": infer_schema,
    r"copy into (NAME) from (STRING) files = \((STRING)\) file_format = \(format_name = (STRING)\) "
    r"match_by_column_name = case_insensitive on_error = abort_statement": copy_into_table,
}
