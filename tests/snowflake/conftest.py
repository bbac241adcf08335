import pytest

from snowflake.account import ACCOUNT_PROFILE


@pytest.fixture
def emulator(server_pool, warehouse):
    """The emulator with an empty log, for a test that reads the log or injects faults."""
    if ACCOUNT_PROFILE:
        pytest.skip("needs the emulator")
    emulator = server_pool.get_server("snowflake").emulator
    emulator.send_control(reset=True)
    yield emulator
    emulator.send_control(reset=True, end_sessions_of="drumlin")


@pytest.fixture(scope="session")
def client(server_pool):
    return server_pool.get_server("snowflake").client


@pytest.fixture
def warehouse(server_pool, tmp_path):
    with server_pool.create_database("snowflake", tmp_path) as database:
        yield database
