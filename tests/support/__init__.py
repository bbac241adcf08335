"""What the tests of the executable share: a temporary project and the warehouse behind it."""

from support.project import Project, Result, find_build_directory
from support.warehouse import DuckDb, Row, Warehouse

__all__ = ["DuckDb", "Project", "Result", "Row", "Warehouse", "find_build_directory"]
