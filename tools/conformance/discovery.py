"""Finds the suite's test classes in the installed package."""

import hashlib
import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import pytest

PACKAGE = "dbt.tests.adapter"

# Base classes that define a test but no project, so that they pass vacuously or cannot pass.
INCOMPLETE = {
    "BaseArrayUtils",
    "BaseConstraintsColumnsEqual",
    "BaseDataTypeMacro",
    "BaseUtils",
}


def get_suite_directory() -> Path:
    return Path(next(iter(importlib.import_module(PACKAGE).__path__)))


def is_alias(cls: type) -> bool:
    """Return whether `cls` adds no member to its only base class, which is run instead."""
    return len(cls.__bases__) == 1 and all(name.startswith("__") for name in vars(cls))


def find_test_classes(module: ModuleType) -> Iterator[type]:
    """Yield each class that `module` defines and that has tests, regardless of its name."""
    for cls in list(vars(module).values()):
        if not inspect.isclass(cls) or cls.__module__ != module.__name__:
            continue
        has_tests = any(name.startswith("test") for name in dir(cls))
        if has_tests and not is_alias(cls) and cls.__name__ not in INCOMPLETE:
            yield cls


def get_mixins(cls: type, warehouse: ModuleType) -> list[type]:
    """Return the mixins that `warehouse` defines for `cls` and for its base classes."""
    names = (base.__name__ for base in cls.__mro__)
    settings = [warehouse.SETTINGS[name] for name in names if name in warehouse.SETTINGS]
    return [*dict.fromkeys(settings), warehouse.Target]


class SuiteClass(pytest.Class):
    """One class of the suite, with a warehouse's settings mixed in."""

    fingerprint: str  # a hash of those settings; a cached outcome is valid only for the same hash

    def apply_settings(self, cls: type, warehouse: ModuleType) -> SuiteClass:
        settings = get_mixins(cls, warehouse)
        self.obj = type(cls.__name__, (*settings, cls), {"__module__": cls.__module__})
        source = "".join(inspect.getsource(mixin) for mixin in settings)
        self.fingerprint = hashlib.sha256(source.encode()).hexdigest()[:12]
        return self


class SuiteModule(pytest.Module):
    warehouse: ModuleType

    def _getobj(self) -> ModuleType:
        parts = self.path.relative_to(get_suite_directory()).with_suffix("").parts
        return importlib.import_module(".".join([PACKAGE, *parts]))

    def collect(self) -> Iterator[SuiteClass]:
        for cls in find_test_classes(self.obj):
            yield SuiteClass.from_parent(self, name=cls.__name__).apply_settings(
                cls, self.warehouse
            )
