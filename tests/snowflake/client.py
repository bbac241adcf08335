"""Runs the tests' SQL through Snowflake's Python connector, in the environment that has it.

Reads pickled (session, profile, statements), and responds with the last rows or with the error.
"""

import io
import pickle
import sys

import snowflake.connector
from snowflake.connector.util_text import split_statements

FIELDS = [
    "account",
    "user",
    "password",
    "role",
    "warehouse",
    "authenticator",
    "token",
    "host",
    "port",
    "protocol",
]
RENAMED = {"private_key_path": "private_key_file", "private_key_passphrase": "private_key_file_pwd"}


def open_connection(profile):
    parameters = {
        RENAMED.get(key, key): profile[key] for key in [*FIELDS, *RENAMED] if key in profile
    }
    return snowflake.connector.connect(
        **parameters,
        platform_detection_timeout_seconds=0.0,
        session_parameters={"CLIENT_TELEMETRY_ENABLED": False, "TIMEZONE": "UTC"},
    )


connections = {}
while sys.stdin.buffer.peek():
    name, profile, statements = pickle.load(sys.stdin.buffer)
    try:
        if name not in connections:
            connections[name] = open_connection(profile)
        for statement, _ in split_statements(io.StringIO(statements), remove_comments=True):
            response = connections[name].cursor().execute(statement).fetchall()
    except snowflake.connector.Error as error:
        response = str(error)
    pickle.dump(response, sys.stdout.buffer)
    sys.stdout.buffer.flush()
