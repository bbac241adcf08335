import pytest

from support import Project
from support.cases import list_case_names, run_case
from support.python_models import install_model_interpreter


@pytest.mark.parametrize("name", list_case_names())
def test_case(name: str, project: Project, monkeypatch: pytest.MonkeyPatch) -> None:
    if name.startswith("python/"):
        monkeypatch.setenv("DRUMLIN_PYTHON", install_model_interpreter())
    run_case(name, project)
