"""Build a self-contained wheel."""

import argparse
from pathlib import Path

from tools.toolchain import BIN, ROOT, run_command


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev wheel", description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="by default, dist")
    options = parser.parse_args()
    arguments = ["wheel", "--verbose", "--no-deps", "--wheel-dir", options.output.resolve(), ROOT]
    run_command(BIN / "python", "-m", "pip", *arguments)


if __name__ == "__main__":
    main()
