"""Installs conda-forge packages with py-rattler, which verifies the SHA-256 of each."""

import argparse
import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def create_environment(options: argparse.Namespace) -> None:
    records = await solve(
        ["conda-forge"],
        options.specs,
        gateway=Gateway(cache_dir=options.cache / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    # The py-rattler for Python 3.9 lacks this parameter, so it is passed only when it is needed.
    relocation = {"alternative_target_prefix": options.runtime_prefix}
    await install(
        records,
        options.prefix,
        cache_dir=options.cache / "packages",
        show_progress=sys.stderr.isatty(),
        **(relocation if options.runtime_prefix else {}),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("specs", nargs="+")
    parser.add_argument("--runtime-prefix", help="the prefix to configure the packages for")
    asyncio.run(create_environment(parser.parse_args()))
    os._exit(0)  # rattler's threads can crash the interpreter during shutdown
