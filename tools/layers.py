"""Checks every #include in src/ against the dependencies that src/CMakeLists.txt declares."""

import re
from collections.abc import Container, Iterator
from pathlib import Path, PurePosixPath

LAYER_FILE = "src/CMakeLists.txt"
ADD_LAYER = re.compile(r"^\s*add_layer\(\s*([^\s)]+)([^)]*)\)", re.MULTILINE)
DEPENDS = re.compile(r"\bDEPENDS\b(.*?)(?:\bLIBRARIES\b|\bDEFINITIONS\b|$)", re.DOTALL)
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def read_dependencies(root: Path) -> dict[str, set[str]]:
    """Map each layer to the layers that it may include: itself and its transitive dependencies."""
    text = re.sub(r"#.*", "", (root / LAYER_FILE).read_text())
    dependencies: dict[str, set[str]] = {}
    for layer, arguments in ADD_LAYER.findall(text):
        direct = match[1].split() if (match := DEPENDS.search(arguments)) else []
        if undeclared := [name for name in direct if name not in dependencies]:
            raise SystemExit(
                f"{LAYER_FILE}: {layer} depends on {undeclared[0]}, which is not declared before it"
            )
        dependencies[layer] = {layer}.union(*(dependencies[name] for name in direct))
    return dependencies


def find_layer(path: PurePosixPath, layers: Container[str]) -> str | None:
    """Return the innermost layer that contains the file `path`, which is relative to src/."""
    return next((str(parent) for parent in path.parents if str(parent) in layers), None)


def find_layer_violations(root: Path) -> Iterator[str]:
    dependencies = read_dependencies(root)
    source_root = root / "src"
    for file in sorted(source_root.glob("*/**/*")):
        if file.suffix not in (".h", ".cpp", ".inc"):
            continue
        path = PurePosixPath(file.relative_to(source_root))
        layer = find_layer(path, dependencies)
        if layer is None:
            yield f"src/{path}: the file is in no layer of {LAYER_FILE}"
            continue
        for line_number, line in enumerate(file.read_text().splitlines(), 1):
            if not (match := INCLUDE.match(line)):
                continue
            header = PurePosixPath(match[1])
            # The compiler searches the including file's directory first.
            if ".." in header.parts or (len(header.parts) > 1 and (file.parent / header).exists()):
                yield f"src/{path}:{line_number}: the path {header} is not relative to src/"
            elif (owner := find_layer(header, dependencies)) and owner not in dependencies[layer]:
                yield f"src/{path}:{line_number}: {layer} does not depend on {owner}"
