"""The cases of tests/cases that concern what is stored."""

import pytest

from contract.warehouses import WarehouseDescriptor
from support import Project
from support.cases import list_case_names, run_case

DIRECTORIES = (
    "change_capture/",
    "incremental/",
    "load/",
    "plan/",
    "refresh/",
    "seeds/",
    "snapshots/",
)
CASE_NAMES = [name for name in list_case_names() if name.startswith(DIRECTORIES)]


@pytest.mark.parametrize("case_name", CASE_NAMES)
def test_case(project: Project, descriptor: WarehouseDescriptor, case_name: str) -> None:
    if descriptor.case_prelude_sql:
        project.execute_sql(descriptor.case_prelude_sql)
    run_case(case_name, project, descriptor.case_rewrites)
