"""tests/settings/inventory.yml lists every setting that the installed dbt packages define."""

import pytest

from peers.dbt_settings import find_adapter_settings, find_core_settings
from support.inventory import INVENTORY
from tools.peers import PEER_DIRECTORY, install_peer


@pytest.mark.parametrize(
    ("peer", "adapter"),
    [("dbt-core", "duckdb"), ("dbt-postgres", "postgres"), ("dbt-snowflake", "snowflake")],
)
def test_the_inventory_lists_every_setting(peer, adapter):
    install_peer(peer)
    [package] = (PEER_DIRECTORY / peer).glob("lib/python*.*/site-packages/dbt")
    missing = []
    for settings in (find_core_settings(package), find_adapter_settings(package, adapter)):
        for section, names in settings.items():
            assert names, f"found no names for {section}: dbt's source has changed"
            missing += [(section, name) for name in sorted(names - INVENTORY[section].keys())]
    assert missing == []
