"""Case-insensitive text on any warehouse."""

from contract.warehouses import load_descriptors
from support import Project


def create_nocase_collation(project: Project) -> str:
    """Return a case-insensitive collation, creating it if the warehouse has none."""
    descriptor = load_descriptors()[project.warehouse.get_profile()["type"]]
    if descriptor.nocase_collation_sql:
        project.execute_sql(descriptor.nocase_collation_sql)
    return "nocase"


def create_case_insensitive_type(project: Project) -> str:
    return f"varchar collate {create_nocase_collation(project)}"
