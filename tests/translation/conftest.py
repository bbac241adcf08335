from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def translator_program(build_directory: Path) -> Path:
    program = build_directory / "unit" / "translate_sql"
    if not program.is_file():
        pytest.fail(f"{program} does not exist; build the target unit_tests", pytrace=False)
    return program
