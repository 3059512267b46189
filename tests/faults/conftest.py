import pytest

from tests.faults.calls import array_calls, file_calls


@pytest.fixture(scope="session")
def calls(tmp_path_factory):
    return array_calls() | file_calls(tmp_path_factory.mktemp("calls"))
