"""check_schemas.py DATABASE SCHEMA: fails if a node would be built outside SCHEMA and SCHEMA_*.

It reads the output of `drumlin ls --output json`.
"""

import json
import sys

ADVICE = """Nothing was built. Make each of these places depend on the target. The usual causes are a
snapshot's fixed `target_schema`, a `database`, and a `generate_schema_name` without target.schema."""


def is_built(node: dict[str, str]) -> bool:
    """Ephemeral models, and tests that store no failures, have no relation."""
    kind = node["resource_type"]
    return kind == "function" or (kind != "source" and bool(node.get("relation_name")))


def is_inside(node: dict[str, str], database: str, schema: str) -> bool:
    in_schema = f"{node['schema']}_".lower().startswith(f"{schema}_".lower())
    return in_schema and node["database"].lower() == database.lower()


def main(database: str, schema: str) -> None:
    built = filter(is_built, map(json.loads, sys.stdin))
    outside = [node for node in built if not is_inside(node, database, schema)]
    for node in outside:
        print(f"{node['unique_id']} would be built in {node['database']}.{node['schema']}")
    if outside:
        sys.exit(ADVICE)


if __name__ == "__main__":
    main(*sys.argv[1:])
