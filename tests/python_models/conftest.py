import pytest

from support.python_models import install_model_interpreter


@pytest.fixture(autouse=True)
def model_interpreter(monkeypatch, tmp_path):
    """Select the interpreter, and give its temporary files a directory that a test can inspect."""
    monkeypatch.setenv("DRUMLIN_PYTHON", install_model_interpreter())
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))


@pytest.fixture
def write_model(project):
    """A function that writes a Python model whose function has the lines `body`, from line 2."""

    def write(name, *body):
        lines = ["def model(dbt, session):", *(f"    {line}" for line in body), ""]
        project.write_files({f"models/{name}.py": "\n".join(lines)})

    return write
