"""The suite on a DuckDB file, with dbt-duckdb under its fixtures."""

from typing import Any

import pytest
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.tests.adapter.basic import expected_catalog as catalogs
from dbt.tests.adapter.incremental import test_incremental_microbatch as microbatch
from dbt.tests.adapter.sample_mode import fixtures as sample_files

CATALOG_TYPES = {
    "role": None,
    "id_type": "INTEGER",
    "text_type": "VARCHAR",
    "time_type": "TIMESTAMP",
    "view_type": "VIEW",
    "table_type": "BASE TABLE",
    "model_stats": catalogs.no_stats(),
}


def release_locks() -> None:
    """Close the database file, which only one process may open. The adapter reopens it on use."""
    if DuckDBConnectionManager._ENV is not None:
        DuckDBConnectionManager._ENV.close()


class Target:
    @pytest.fixture(scope="class")
    def dbt_profile_target(self, tmp_path_factory: pytest.TempPathFactory) -> dict[str, Any]:
        return {
            "type": "duckdb",
            "threads": 4,
            # Several tests take the database's name to be dbt.
            "path": str(tmp_path_factory.mktemp("database") / "dbt.duckdb"),
            "config_options": {"autoinstall_known_extensions": False},
        }


class ContractTypes:
    @pytest.fixture
    def string_type(self) -> str:
        return "VARCHAR"

    @pytest.fixture
    def int_type(self) -> str:
        return "INT"

    @pytest.fixture
    def data_types(self) -> list[tuple[str, str, str]]:
        """A value, its type in a contract, and that type in a message."""
        return [
            ("7", "INT", "INT"),
            ("'seven'", "VARCHAR", "VARCHAR"),
            ("false", "bool", "BOOL"),
            ("timestamp '2026-03-01 08:00:00'", "timestamp", "TIMESTAMP"),
            ("timestamptz '2026-03-01 08:00:00+02'", "timestamptz", "TIMESTAMP WITH TIME ZONE"),
            ("['x', 'y']", "varchar[]", "VARCHAR[]"),
            ("[7, 8]", "integer[]", "INTEGER[]"),
            ("7::numeric", "numeric", "DECIMAL"),
            ("""'{"size": 7}'::json""", "json", "JSON"),
        ]


class NotNullMessage:
    @pytest.fixture(scope="class")
    def expected_error_messages(self) -> list[str]:
        return ["NOT NULL constraint failed"]


class UnitTestTypes:
    @pytest.fixture
    def data_types(self) -> list[tuple[str, str]]:
        """A value in SQL, and the same in a fixture's YAML."""
        return [
            ("7", "7"),
            ("7.5", "7.5"),
            ("'7'", "7"),
            ("'seven'", "seven"),
            ("false", "false"),
            ("date '2026-03-01'", "2026-03-01"),
            ("timestamp '2026-03-01 08:00:00'", "2026-03-01 08:00:00"),
            ("timestamptz '2026-03-01 08:00:00+02'", "2026-03-01 08:00:00+02"),
            ("{'size': 'large', 'colour': 'red'}", "{size: large, colour: red}"),
            ("['x', 'y']", "[x, y]"),
            ("[7, 8]", "[7, 8]"),
        ]


class Catalog:
    @pytest.fixture(scope="class")
    def expected_catalog(self, project: Any) -> Any:
        return catalogs.base_expected_catalog(project, **CATALOG_TYPES)


class ReferencesCatalog:
    @pytest.fixture(scope="class")
    def expected_catalog(self, project: Any) -> Any:
        return catalogs.expected_references_catalog(project, bigint_type="BIGINT", **CATALOG_TYPES)


def remove_utc_offsets(sql: str) -> str:
    """DuckDB 2.0 rejects the offset in the suite's timestamps."""
    return sql.replace("-0'", "'")


class Microbatch:
    @pytest.fixture(scope="class")
    def input_model_sql(self) -> str:
        return remove_utc_offsets(microbatch._input_model_sql)

    @pytest.fixture(scope="class")
    def microbatch_model_sql(self) -> Any:
        """dbt-duckdb's microbatch takes no key."""
        return microbatch._microbatch_model_sql.replace("unique_key='id', ", "")

    @pytest.fixture(scope="class")
    def insert_two_rows_sql(self) -> str:
        return "insert into {schema}.input_model values (4, '2020-01-04'), (5, '2020-01-05')"


class Sample:
    @pytest.fixture(scope="class")
    def input_model_sql(self) -> str:
        return remove_utc_offsets(sample_files.input_model_sql)


SETTINGS: dict[str, type] = {
    "BaseConstraintsColumnsEqual": ContractTypes,
    "BaseConstraintsRollback": NotNullMessage,
    "BaseDocsGenerate": Catalog,
    "BaseDocsGenReferences": ReferencesCatalog,
    "BaseMicrobatch": Microbatch,
    "BaseSampleModeTest": Sample,
    "BaseUnitTestingTypes": UnitTestTypes,
}
