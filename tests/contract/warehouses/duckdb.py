"""DuckDB, in whose SQL the cases are written."""

from contextlib import nullcontext

from contract.warehouses import WarehouseDescriptor
from support import DuckDb

DESCRIPTOR = WarehouseDescriptor(create_database=lambda _server, root: nullcontext(DuckDb(root)))
