"""Run tests/fuzz/NAME_fuzz.cpp under libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer."""

import argparse

from tools.build import SANITIZER_ENVIRONMENT, get_build
from tools.toolchain import ROOT, get_environment, run_command

TARGETS = ROOT / "tests" / "fuzz"


def main() -> None:
    names = sorted(path.name.removesuffix("_fuzz.cpp") for path in TARGETS.glob("*_fuzz.cpp"))
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("name", choices=names)
    parser.add_argument("--seconds", type=int, default=60, help="how long to run (60)")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")

    target = f"{options.name}_fuzz"
    build = get_build("fuzz")
    build.build_targets(target)
    corpus = build.directory / "corpus" / options.name
    corpus.mkdir(parents=True, exist_ok=True)
    seeds, dictionary = TARGETS / options.name, TARGETS / f"{options.name}.dict"
    run_command(
        build.directory / target,
        f"-max_total_time={options.seconds}",
        "-timeout=20",
        f"-artifact_prefix={build.directory / options.name}-",
        *([f"-dict={dictionary}"] if dictionary.exists() else []),
        corpus,  # libFuzzer writes new inputs to the first directory
        *([seeds] if seeds.is_dir() else []),
        env=get_environment(**SANITIZER_ENVIRONMENT),
    )


if __name__ == "__main__":
    main()
