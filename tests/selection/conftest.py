from collections.abc import Callable
from pathlib import Path

import pytest
import yaml

from support import Project


@pytest.fixture
def harbour(project: Project) -> Project:
    project.write_files(yaml.safe_load(Path(__file__).with_name("harbour.yml").read_text()))
    return project


@pytest.fixture
def names(harbour: Project) -> Callable[[str], set[str]]:
    """What `ls` shows with the given flags."""
    return lambda flags: set(
        harbour.run_command(f"--quiet ls --output name {flags}").output.split()
    )
