"""Extracts the names of dbt's settings from the source of installed packages, which is not run."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

# Matches `config.get("x")` and its variants, on the config of a node.
CONFIG_READ = re.compile(
    r"""(?:(?<![\w.])|model\.|node\.|relation_config\.)config(?:\.extra)?"""
    r"""(?:\.get\(|\.require\(|\[)\s*['"]([a-z][\w-]*)['"]"""
)
NODE_CONFIG_CLASSES = (
    "NodeAndTestConfig|(Node|Test|Model|Seed|Snapshot|Source|UnitTest|Function|Contract)Config"
)


def walk_syntax_trees(path: Path) -> Iterator[ast.AST]:
    for file in [path] if path.is_file() else path.rglob("*.py"):
        yield from ast.walk(ast.parse(file.read_text()))


def find_fields(path: Path, class_pattern: str) -> set[str]:
    """The public annotated fields of the classes whose names match `class_pattern`."""
    return {
        statement.target.id
        for node in walk_syntax_trees(path)
        if isinstance(node, ast.ClassDef) and re.fullmatch(class_pattern, node.name)
        for statement in node.body
        if isinstance(statement, ast.AnnAssign) and not statement.target.id.startswith("_")
    }


def find_matches(paths: list[Path], pattern: re.Pattern[str] | str) -> set[str]:
    files = [
        file
        for path in paths
        for file in ([path] if path.is_file() else path.rglob("*"))
        if file.suffix in {".py", ".sql"} and "plugins" not in file.parts
    ]
    return {name for file in files for name in re.findall(pattern, file.read_text())}


def find_behavior_flags(directory: Path) -> set[str]:
    return find_matches([directory], r"""name["']?\s*[=:]\s*["'](\w+)["'],\s*["']?default\b""")


def find_command_line_flags(package: Path) -> set[str]:
    """The first long name of each option, without its negation."""
    return {
        node.args[0].value.partition("/")[0].strip()
        for node in walk_syntax_trees(package / "cli/params.py")
        if isinstance(node, ast.Call)
        and node.args
        and isinstance(node.args[0], ast.Constant)
        and str(node.args[0].value).startswith("--")
    } | find_matches([package / "cli/params.py"], r'\w+_decls = \([^)]*?"(--[\w-]+)"')


def find_core_settings(package: Path) -> dict[str, set[str]]:
    """The names that dbt Core defines, by section of the inventory. `package` is its `dbt`."""
    contracts = package / "contracts/project.py"
    return {
        "config": find_fields(package / "artifacts/resources", NODE_CONFIG_CLASSES)
        | find_matches(
            [package / "include/global_project", package / "adapters/base"], CONFIG_READ
        ),
        "flag": find_fields(contracts, "ProjectFlags")
        | find_behavior_flags(package / "adapters/base"),
        "project": {name.replace("_", "-") for name in find_fields(contracts, "Project")},
        "command_line": find_command_line_flags(package),
    }


def find_adapter_settings(package: Path, adapter: str) -> dict[str, set[str]]:
    code = package / "adapters" / adapter
    macros = package / "include" / adapter
    return {
        "config": find_fields(code, f"(?i){adapter}Config")
        | find_matches([code, macros], CONFIG_READ)
        # Keys that are read through a constant.
        | find_matches([code], r"config\.get\(\s*\w+Parameters\.(\w+)")
        | find_matches([code / "parse_model.py"], r"def (catalog_name)\("),
        "flag": find_behavior_flags(code),
        f"{adapter}_profile": find_fields(code, f"(?i){adapter}Credentials")
        | {"database", "schema", "threads"},
    }
