import pytest

from mindinsight.vulkan import Capture
from tests.support.vulkan import NO_RAY_TRACING, counted


@pytest.fixture(scope="module")
def captured(bench, tmp_path_factory):
    """Gives the capture of our application with these words. Each is made once."""
    made = {}

    def capture(*words, options=()):
        if (words, options) not in made:
            folder = tmp_path_factory.mktemp("capture")
            done = counted(bench.command(*words), folder, *options)
            if done.returncode == NO_RAY_TRACING:
                pytest.skip("This driver traces no rays. conda-forge's lavapipe does.")
            assert done.returncode == 0, done.stderr
            made[words, options] = folder
        return Capture(made[words, options])

    return capture
