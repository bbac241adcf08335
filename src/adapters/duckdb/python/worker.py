"""Runs Python models for drumlin, in the user's interpreter. Requires Python 3.10.

Requests and responses are lines of JSON on a socket. drumlin has detached the warehouse's files
while a request is open.
"""

import importlib
import json
import os
import re
import shutil
import signal
import sys
import tempfile
import traceback
import types
from pathlib import Path
from typing import Any

SOCKET_DESCRIPTOR = 3
LIFETIME_DESCRIPTOR = 4  # reaches its end when drumlin stops this worker, or is killed

# Parquet represents these types exactly. Any other type is transferred as text.
EXACT_TYPE = re.compile(
    r"(BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)|VARCHAR|BLOB|DATE"
    r"|TIMESTAMP|TIMESTAMP_NS|TIMESTAMP WITH TIME ZONE|UUID)(\[\])*"
)
READ_ONLY_STATEMENT_TYPES = {"SELECT", "CALL", "EXPLAIN", "LOAD", "PRAGMA", "SET", "MULTI"}
EXPORT = re.compile(r"\s*copy\s*\(", re.IGNORECASE)
WRITE_TARGET = re.compile(
    r"\s*(create|drop|insert|update|delete)\s+(or\s+replace\s+)?(?P<temporary>temp(orary)?\s+)?"
    r'((table|view|type|macro|into|from|if|not|exists)\s+)*(temp\.main\.)?"?(?P<name>[\w.-]+)',
    re.IGNORECASE,
)
RESULT_NAME = "_drumlin_python_result"


class ModelError(Exception):
    """A failure whose message needs no traceback."""


def start_watchdog(directory: str) -> None:
    """Fork a process that ends the worker and its children, even if native code holds the GIL."""
    worker_id = os.getpid()
    if os.fork() != 0:
        os.close(LIFETIME_DESCRIPTOR)
        return
    try:
        os.setpgid(0, 0)
        os.closerange(0, LIFETIME_DESCRIPTOR)
        os.read(LIFETIME_DESCRIPTOR, 1)
        os.killpg(worker_id, signal.SIGKILL)
    finally:
        shutil.rmtree(directory, ignore_errors=True)
        os._exit(0)


def has_open_file(paths: list[str]) -> bool:
    """Whether a connection that the model has kept still locks one of `paths`."""
    open_paths = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
    return any(os.path.realpath(path) in open_paths for path in paths)


def get_file_versions(paths: list[str]) -> dict[str, list[int]]:
    """Return the modification time of each database file, and the size of its write-ahead log."""
    logs = {path: Path(path + ".wal") for path in paths}
    return {
        path: [Path(path).stat().st_mtime_ns, log.stat().st_size if log.exists() else 0]
        for path, log in logs.items()
    }


def open_session(request: dict[str, Any]) -> Any:
    duckdb = importlib.import_module("duckdb")
    session = duckdb.connect(request["path"], config=request["options"])
    for setting, statement, skip_query in request["setup"]:
        try:
            if not (skip_query and session.execute(skip_query).fetchall()):
                session.execute(statement)
        except duckdb.Error as error:
            session.close()
            # DuckDB's message may quote the statement's secrets.
            cause = type(error).__name__ if setting in ("secrets", "attach") else error
            raise ModelError(f"cannot apply the profile's {setting} in Python: {cause}") from None
    return session


def load_module(request: dict[str, Any]) -> types.ModuleType:
    """Execute the model's code with the line numbers of its file."""
    path = request["model_path"]
    text = Path(path).read_text(encoding="utf-8-sig")
    blank_lines = "\n" * text[: len(text) - len(text.lstrip())].count("\n")
    module = types.ModuleType("_drumlin_model_" + Path(path).stem)
    module.__file__ = path
    sys.modules[module.__name__] = module  # for dataclasses and pickle
    exec(compile(blank_lines + request["code"], path, "exec", dont_inherit=True), module.__dict__)
    if not callable(getattr(module, "model", None)):
        raise ModelError("the file must define the function model(dbt, session)")
    return module


def export_result(session: Any, result: object, path: str) -> list[tuple[str, str]]:
    """Write `result` to a Parquet file, and return the name and type of each column."""
    duckdb = importlib.import_module("duckdb")
    if isinstance(result, duckdb.DuckDBPyRelation):
        return write_parquet(result, path)
    # An Arrow reader may be streaming a query of `session`, which another query would end.
    with session.cursor() as cursor:
        try:
            cursor.register(RESULT_NAME, result)
        except duckdb.InvalidInputException:
            raise ModelError(
                f"model() returned {type(result).__name__}, but must return a DuckDB relation, "
                "a pandas or Polars data frame, or an Arrow table or reader"
            ) from None
        return write_parquet(cursor.view(RESULT_NAME), path)


def write_parquet(relation: Any, path: str) -> list[tuple[str, str]]:
    columns = list(zip(relation.columns, map(str, relation.types), strict=True))
    values = (
        f"#{index + 1}{'' if EXACT_TYPE.fullmatch(type_name) else '::varchar'} as c{index}"
        for index, (_, type_name) in enumerate(columns)
    )
    relation.project(", ".join(values)).write_parquet(path, compression="uncompressed")
    return columns


def has_written(session: Any) -> bool:
    """Whether a logged statement may have changed a stored relation."""
    duckdb = importlib.import_module("duckdb")
    temporary_names = set()
    for (sql,) in session.execute("select message from duckdb_logs").fetchall():
        for statement in duckdb.extract_statements(sql):
            if statement.type.name in READ_ONLY_STATEMENT_TYPES or EXPORT.match(statement.query):
                continue
            target = WRITE_TARGET.match(statement.query)
            if target and target["temporary"]:
                temporary_names.add(target["name"].lower())
            if not target or target["name"].lower() not in temporary_names:
                return True
    return False


def run_model(request: dict[str, Any], directory: str) -> dict[str, Any]:
    session = open_session(request)
    try:
        if get_file_versions(list(request["versions"])) != request["versions"]:
            raise ModelError("another process wrote the database before the model started")
        session.execute("pragma disable_checkpoint_on_shutdown; begin")
        for statement in request["uncommitted"]:
            session.execute(statement)
        if request["write_obstacle"]:
            session.execute("call enable_logging('QueryLog')")
        module = load_module(request)
        dbt = module._DbtObject(module._DBT_CONTEXT, lambda name: session.sql(f"from {name}"))
        result_path = str(Path(directory, "result.parquet"))
        columns = export_result(session, module.model(dbt, session), result_path)
        if request["write_obstacle"] and has_written(session):
            raise ModelError("the model wrote through `session`, " + request["write_obstacle"])
        if not request["uncommitted"]:
            session.commit()
        versions = get_file_versions(list(request["versions"]))
        return {"path": result_path, "columns": columns, "versions": versions}
    finally:
        session.close()


def describe_failure(error: BaseException, model_path: str) -> dict[str, Any]:
    """Return the traceback from the model's first frame on, and its last line in the model."""
    report = traceback.TracebackException.from_exception(error)
    indexes = [index for index, frame in enumerate(report.stack) if frame.filename == model_path]
    line_count = Path(model_path).read_bytes().count(b"\n") + 1
    frames = report.stack[indexes[0] :] if indexes else []
    lines = [frame.lineno or 0 for frame in frames if frame.filename == model_path]
    if isinstance(error, SyntaxError) and error.filename == model_path:
        lines.append(error.lineno or 0)
    # Later lines are the `dbt` object's, which the file does not contain.
    report.stack[:] = [
        frame
        for frame in frames
        if frame.filename != model_path or (frame.lineno or 0) <= line_count
    ]
    response = {
        "error": str(error) if isinstance(error, ModelError) else "".join(report.format()).strip(),
        "line": ([0] + [line for line in lines if line <= line_count])[-1],
    }
    if isinstance(error, ModuleNotFoundError) and error.name:
        response["hint"] = (
            f"install the package that provides `{error.name.partition('.')[0]}` for "
            f"{sys.executable}, or set DRUMLIN_PYTHON to another interpreter"
        )
    return response


def serve_requests() -> None:
    directory = tempfile.mkdtemp(prefix="drumlin-python-")
    start_watchdog(directory)
    os.set_inheritable(SOCKET_DESCRIPTOR, False)
    sys.path += sys.argv[1:]
    del sys.argv[1:]
    with os.fdopen(SOCKET_DESCRIPTOR, "rb") as requests:
        os.write(SOCKET_DESCRIPTOR, json.dumps({"directory": directory}).encode() + b"\n")
        for line in requests:
            request = json.loads(line)
            working_directory = Path.cwd()
            try:
                response = run_model(request, directory)
            except BaseException as error:  # a model may call sys.exit
                response = describe_failure(error, request["model_path"])
            os.chdir(working_directory)
            response["is_locking"] = has_open_file(list(request["versions"]))
            with os.fdopen(SOCKET_DESCRIPTOR, "wb", closefd=False) as responses:
                responses.write(json.dumps(response).encode() + b"\n")


if __name__ == "__main__":
    serve_requests()
