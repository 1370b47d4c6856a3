import pytest
from mindspore import PYNATIVE_MODE, get_context, set_context


@pytest.fixture(autouse=True)
def pynative_mode():
    """Other tests of this process may have left graph mode on."""
    before = get_context("mode")
    set_context(mode=PYNATIVE_MODE)
    yield
    set_context(mode=before)
