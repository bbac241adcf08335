"""Compile drumlin with a preset of CMakePresets.json and the tools in .toolchain."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

from tools.toolchain import (
    BIN,
    BINUTILS,
    ROOT,
    get_environment_pins,
    install_conda_pins,
    run_command,
)

CORE_COUNT = len(os.sched_getaffinity(0))
SYMBOLIZER = f"external_symbolizer_path='{BINUTILS}/addr2line'"
SANITIZER_ENVIRONMENT = {
    "ASAN_OPTIONS": SYMBOLIZER,
    "UBSAN_OPTIONS": f"{SYMBOLIZER}:print_stacktrace=1",
    "TSAN_OPTIONS": f"{SYMBOLIZER}:ignore_noninstrumented_modules=1",  # DuckDB is not instrumented
}
TOOLCHAIN_FILES = ROOT / "cmake" / "toolchains"


@dataclass(frozen=True)
class Build:
    preset: str
    directory: Path
    compiler: str = "gcc"  # the name of a toolchain file

    @property
    def executable(self) -> Path:
        return self.directory / "drumlin"

    def configure(self) -> None:
        """Configure with an empty CMake cache if the presets or the toolchain have changed."""
        if self.compiler == "clang":
            install_conda_pins("clang")
        files = [ROOT / "CMakePresets.json", *sorted(TOOLCHAIN_FILES.iterdir())]
        inputs = [self.preset, self.compiler, *get_environment_pins(), *map(Path.read_text, files)]
        stamp, expected = self.directory / "CMakeFiles" / "dev_inputs.txt", "\n".join(inputs)
        if not stamp.exists() or stamp.read_text() != expected:
            run_command(
                *(BIN / "cmake", "--fresh", "--preset", self.preset, "-B", self.directory),
                *("--toolchain", TOOLCHAIN_FILES / f"{self.compiler}.cmake", "--log-level=WARNING"),
            )
            stamp.write_text(expected)

    def build_targets(self, *targets: str) -> None:
        self.configure()
        run_command(
            BIN / "cmake", "--build", self.directory, "--parallel", CORE_COUNT, "--target", *targets
        )


def get_build(preset: str) -> Build:
    if preset == "release":
        return Build(preset, ROOT / os.environ.get("DRUMLIN_BUILD", "build"))
    return Build(preset, ROOT / "build" / preset, "clang" if preset == "fuzz" else "gcc")


RELEASE_BUILD = get_build("release")


def add_preset_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that set `preset`."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--debug",
        dest="preset",
        action="store_const",
        const="debug",
        help="use an unoptimized build, which compiles faster, in build/debug",
    )
    group.add_argument(
        "--sanitize",
        dest="preset",
        choices=["address", "thread"],
        help="use a build with that sanitizer, in build/NAME",
    )
    parser.set_defaults(preset="release")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev build", description=__doc__)
    add_preset_options(parser)
    get_build(parser.parse_args().preset).build_targets("drumlin")


if __name__ == "__main__":
    main()
