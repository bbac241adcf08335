from pathlib import Path

import pytest

from jinja.oracle import Oracle


@pytest.fixture
def oracle(build_directory: Path, tmp_path: Path) -> Oracle:
    driver = build_directory / "unit" / "render_templates"
    if not driver.is_file():
        pytest.fail(f"{driver} does not exist; build the target unit_tests", pytrace=False)
    return Oracle(driver, tmp_path)
