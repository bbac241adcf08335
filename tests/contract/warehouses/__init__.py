"""The warehouses that the tests run on. Each module of this package defines one `DESCRIPTOR`."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from support import Warehouse


@dataclass(frozen=True)
class WarehouseDescriptor:
    # Takes the server and the project's directory. Yields an empty database, and then drops it.
    create_database: Callable[[Any, Path], AbstractContextManager[Warehouse]]
    # Yields the server that all the tests of one pytest worker share.
    start_server: Callable[[], AbstractContextManager[Any]] = nullcontext
    # Runs before each case, to define the DuckDB functions that the cases use.
    case_prelude_sql: str = ""
    # Patterns and their replacements, which translate a case from DuckDB's SQL.
    case_rewrites: Mapping[str, str | Callable[[re.Match[str]], str]] = field(default_factory=dict)
    # Creates the case-insensitive collation `nocase`, unless it is built in.
    nocase_collation_sql: str = ""
    # Each random history builds every Nth table, from an offset that its seed sets.
    history_table_stride: int = 1
    # The reason for which each case (DIRECTORY/NAME), module or MODULE::TEST does not apply.
    exclusions: Mapping[str, str] = field(default_factory=dict)


@cache
def load_descriptors() -> dict[str, WarehouseDescriptor]:
    """Each descriptor by the name of its module, which is also the `type` of its profile."""
    return {
        module.name: importlib.import_module(f"{__name__}.{module.name}").DESCRIPTOR
        for module in pkgutil.iter_modules(__path__)
    }


class ServerPool(ExitStack):
    """Starts each warehouse's server on first use, and stops them all on exit."""

    def __init__(self) -> None:
        super().__init__()
        self.servers: dict[str, Any] = {}

    def get_server(self, warehouse_type: str) -> Any:
        if warehouse_type not in self.servers:
            start_server = load_descriptors()[warehouse_type].start_server
            self.servers[warehouse_type] = self.enter_context(start_server())
        return self.servers[warehouse_type]

    def create_database(self, warehouse_type: str, root: Path) -> AbstractContextManager[Warehouse]:
        descriptor = load_descriptors()[warehouse_type]
        return descriptor.create_database(self.get_server(warehouse_type), root)
