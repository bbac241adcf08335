"""Each project here has a DuckDB target with `dialect: snowflake`."""

from pathlib import Path

import pytest

from support.warehouse import SnowflakeOnDuckDb


@pytest.fixture
def warehouse(tmp_path: Path) -> SnowflakeOnDuckDb:
    return SnowflakeOnDuckDb(tmp_path)
