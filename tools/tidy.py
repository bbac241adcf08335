"""Runs clang-tidy on every C++ file whose inputs have changed since it last passed."""

import hashlib
import json
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tools.build import CORE_COUNT, Build
from tools.toolchain import BIN, ENV, PINS, ROOT, SYSROOT, TOOLCHAIN_DIRECTORY, install_conda_pins

CONFIGURATION_FILES = [
    ROOT / ".clang-tidy",
    ROOT / "tests/.clang-tidy",
    PINS / "conda.txt",
    PINS / "clang.txt",
]

type CompileCommand = dict[str, str]


@dataclass(frozen=True)
class TranslationUnit:
    source: Path
    cache_key: str  # a hash of every input that can change the result of clang-tidy


@cache
def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def resolve_project_file(directory: Path, name: str) -> Path | None:
    """Resolve `name` in `directory`. Return None for a toolchain file, which the pins identify."""
    path = (directory / name).resolve()
    return None if path.is_relative_to(TOOLCHAIN_DIRECTORY) or path.suffix == ".gch" else path


def read_inputs(build: Build) -> dict[Path, list[Path]]:
    """Map each object file to the project files that the compiler read for it."""
    command = [str(BIN / "ninja"), "-C", str(build.directory), "-t", "deps"]
    inputs = {}
    for record in subprocess.check_output(command, text=True).strip().split("\n\n"):
        heading, *names = record.splitlines()
        paths = (resolve_project_file(build.directory, name.strip()) for name in names)
        inputs[build.directory / heading.partition(": #deps")[0]] = [path for path in paths if path]
    return inputs


def read_compile_commands(build: Build, paths: list[Path]) -> list[CompileCommand]:
    """Regenerate the compilation database, and return its entries for the files under `paths`."""
    build.build_targets("build.ninja")
    entries = json.loads((build.directory / "compile_commands.json").read_text())
    return [entry for entry in entries if any(map(Path(entry["file"]).is_relative_to, paths))]


class ClangCommandConverter:
    """Converts GCC commands into commands for Clang that use the same standard library."""

    def __init__(self, clang_prefix: Path, output_directory: Path) -> None:
        self.compiler = clang_prefix / "bin" / "clang++-22"
        self.output_directory = output_directory
        self.precompiled_headers: dict[str, Path] = {}
        [resource_directory] = (clang_prefix / "lib" / "clang").iterdir()
        self.options = [f"-resource-dir={resource_directory}", f"--gcc-toolchain={ENV}"]
        self.options += [f"--sysroot={SYSROOT}", "--target=x86_64-conda-linux-gnu"]
        self.options += ["-Wno-c23-extensions", "-Wno-unknown-warning-option"]

    def convert_command(self, entry: CompileCommand) -> CompileCommand:
        arguments = shlex.split(entry["command"]) + self.options
        if "-include" in arguments:
            index = arguments.index("-include")
            header = arguments[index + 1]
            if header not in self.precompiled_headers:
                self.precompile_header(header, arguments[1:index])
            arguments[index : index + 2] = ["-include-pch", str(self.precompiled_headers[header])]
        return entry | {"command": shlex.join(arguments)}

    def precompile_header(self, header: str, flags: list[str]) -> None:
        """Clang cannot read GCC's precompiled header, and without one a check takes twice as long."""
        output = self.output_directory / f"{Path(header).parent.name}.pch"
        command = [str(self.compiler), *flags, *self.options, "-w", "-fpch-instantiate-templates"]
        subprocess.run([*command, "-xc++-header", header, "-o", str(output)], check=True)
        self.precompiled_headers[header] = output


def find_translation_units(build: Build, entries: list[CompileCommand]) -> list[TranslationUnit]:
    """Compile `entries`, so that Ninja records their inputs, and compute the key of each."""
    objects = [build.directory / entry["output"] for entry in entries]
    build.build_targets(*(str(path.relative_to(build.directory)) for path in objects))
    inputs = read_inputs(build)
    units = []
    for entry, path in zip(entries, objects, strict=True):
        text = " ".join([entry["command"], *map(hash_file, CONFIGURATION_FILES + inputs[path])])
        cache_key = hashlib.sha256(text.encode()).hexdigest()
        units.append(TranslationUnit(Path(entry["file"]), cache_key))
    return units


def run_clang_tidy(build: Build, paths: list[Path]) -> bool:
    """Return whether every compiled file under `paths` passes."""
    clang_prefix = install_conda_pins("clang")
    directory = build.directory / "tidy"
    original_entries = read_compile_commands(build, paths)
    directory.mkdir(exist_ok=True)
    converter = ClangCommandConverter(clang_prefix, directory)
    entries = [converter.convert_command(entry) for entry in original_entries]
    if not entries:
        raise SystemExit(f"dev: no compiled C++ file is under {', '.join(map(str, paths))}")
    (directory / "compile_commands.json").write_text(json.dumps(entries))

    def check_unit(unit: TranslationUnit) -> bool:
        command = [clang_prefix / "bin/clang-tidy", "--quiet", "-p", directory, unit.source]
        process = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if process.returncode == 0:
            (directory / unit.cache_key).touch()
        else:
            print(process.stdout or process.stderr, flush=True)
        return process.returncode == 0

    units = find_translation_units(build, entries)
    changed = [unit for unit in units if not (directory / unit.cache_key).exists()]
    print(f"clang-tidy: {len(changed)} of {len(units)} files to check", flush=True)
    with ThreadPoolExecutor(CORE_COUNT) as pool:
        return all(list(pool.map(check_unit, changed)))
