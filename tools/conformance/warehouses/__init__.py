"""The suite's configuration for each warehouse. Each module defines:

- `Target`, mixed into every class of the suite, with the `dbt_profile_target` fixture;
- `SETTINGS`, which maps a class name to a mixin with the fixtures that an adapter must supply;
- `release_locks()`, called before the executable starts, to release the fixtures' locks.

NAME.toml lists the known failures, and tools/pins/conformance-NAME.txt pins the packages.
"""
