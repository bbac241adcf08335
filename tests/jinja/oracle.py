"""Renders templates with both our engine and Python's Jinja2, and reports where they differ."""

import copy
import datetime
import decimal
import itertools
import json
import os
import re
import subprocess
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytz
import yaml
from jinja2.sandbox import SandboxedEnvironment

# JINJA_SEEDS=100 runs a hundred seeds instead of one.
SEEDS = range(int(os.environ.get("JINJA_SEEDS", "1")))

MODULES = {"re": re, "datetime": datetime, "pytz": pytz, "itertools": itertools}
FUNCTIONS = {
    "decimal": decimal.Decimal,
    "load_json": json.loads,
    "dump_json": json.dumps,
    "load_yaml": lambda text: yaml.load(text, yaml.CSafeLoader),
    "dump_yaml": lambda value: yaml.safe_dump(value, sort_keys=False),
}


@dataclass
class Oracle:
    driver: Path
    directory: Path

    def render_with_drumlin(
        self, templates: list[str], context: dict[str, Any]
    ) -> list[dict[str, str]]:
        request = self.directory / "request.json"
        request.write_text(json.dumps({"context": context, "templates": templates}))
        process = subprocess.run(
            [self.driver, request], capture_output=True, text=True, check=False
        )
        outcomes = [json.loads(line) for line in process.stdout.splitlines()]
        assert process.returncode == 0, f"crashed on {templates[len(outcomes)]!r}: {process.stderr}"
        return outcomes

    @staticmethod
    def render_with_jinja2(template: str, context: dict[str, Any]) -> dict[str, str]:
        # The optimizer only folds constants, and gets a few wrong, such as `(-2) ** x`.
        environment = SandboxedEnvironment(
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], optimized=False
        )
        names = {"modules": MODULES, **FUNCTIONS, **copy.deepcopy(context)}
        try:
            with warnings.catch_warnings(action="ignore"):
                return {"text": environment.from_string(template).render(names)}
        except Exception as error:
            return {"error": f"{type(error).__name__}: {error}"}

    def check_templates(
        self, templates: Iterable[str], context: dict[str, Any] | None = None, *, valid: float = 0.2
    ) -> None:
        """Assert that both engines give the same text or both fail, and a `valid` share renders."""
        texts = list(templates)
        differences = []
        rendered = 0
        for template, actual in zip(
            texts, self.render_with_drumlin(texts, context or {}), strict=True
        ):
            expected = self.render_with_jinja2(template, context or {})
            if " at 0x" in expected.get("text", "").lower():
                continue  # It shows an address in Python's memory.
            rendered += "text" in expected
            if actual.get("text") != expected.get("text"):
                differences.append(f"{template!r}\n    Jinja2: {expected}\n    ours:   {actual}")
        shortest = "\n".join(sorted(differences, key=len)[:15])
        assert not differences, f"{len(differences)} of {len(texts)} differ:\n{shortest}"
        assert rendered >= valid * len(texts)
