"""The PEP 517 backend: scikit-build-core, run with the compiler and libraries in .toolchain.

This module runs on the Python that runs pip, so it requires only Python 3.9.
"""

from __future__ import annotations

import os
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import build_sdist

from tools import toolchain

__all__ = ["build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

DEFAULT_SETTINGS = {
    "cmake.toolchain-file": str(toolchain.ROOT / "cmake/toolchains/gcc.cmake"),
    "wheel.tags": f"py3-none-manylinux_2_{toolchain.GLIBC_MINOR_VERSION}_x86_64",
}


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: dict[str, Any] | None = None
) -> str:
    settings = DEFAULT_SETTINGS | (config_settings or {})
    return str(build.prepare_metadata_for_build_wheel(metadata_directory, settings))


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    toolchain.install_toolchain(for_tests=False)
    for name in ("CXXFLAGS", "LDFLAGS"):
        os.environ.pop(name, None)
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    os.environ["CMAKE_EXECUTABLE"] = str(toolchain.BIN / "cmake")
    os.environ["PATH"] = os.pathsep.join([str(toolchain.BIN), *os.get_exec_path()])  # for Ninja
    settings = DEFAULT_SETTINGS | (config_settings or {})
    return str(build.build_wheel(wheel_directory, settings, metadata_directory))
