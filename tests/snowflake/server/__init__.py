"""A Snowflake emulator on loopback: `python -m server` prints its port and serves.

fakesnow translates expressions and encodes results, and DuckDB evaluates them. This package adds
the rules from Snowflake's documentation that fakesnow lacks. ../README.md lists them.
"""
