"""Tests that compare drumlin with real dbt Core. They install it, so they run only when named."""

from pathlib import Path

import pytest

from bench.targets import PEERS
from tools.peers import install_peer


@pytest.fixture(scope="session")
def dbt() -> Path:
    install_peer(PEERS["core"].pins)
    return PEERS["core"].executable
