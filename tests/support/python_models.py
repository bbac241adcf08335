"""The interpreter that runs the Python models of tests."""

from tools.peers import PEER_DIRECTORY, install_peer


def install_model_interpreter() -> str:
    """Return the path of a Python that has duckdb, pandas, Polars and PyArrow."""
    install_peer("python-models")
    return str(PEER_DIRECTORY / "python-models/bin/python")
