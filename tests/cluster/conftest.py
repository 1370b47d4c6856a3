import pytest


@pytest.fixture(autouse=True)
def _own_workspace(workspace):
    """Each test reads its ranks anew."""
