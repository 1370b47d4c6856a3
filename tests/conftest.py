import math
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mindinsight.core.settings import ServerSettings
from mindinsight.demo.processes import avoid_slow_kernels
from mindinsight.server.app import create_app
from mindinsight.store.store import unloaded_store
from tests.support import vulkan
from tests.support.events import MINDSPORE, TENSORBOARD, write_run
from tests.support.processes import ROOT, checked, train

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
avoid_slow_kernels()
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes the browser and the recorded models, so that each is set up once.

    Each other file goes whole to the process that is free.
    """
    for item in items:
        is_browser = item.path.parent.name == "browser" or "recorded_models" in item.fixturenames
        item.add_marker(pytest.mark.xdist_group("browser" if is_browser else item.path.stem))
        if "demo" in item.fixturenames:  # The first of these waits for all its trainings.
            item.add_marker(pytest.mark.timeout(1800))


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    """No test may touch the user's own workspace, or obey the user's settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MINDINSIGHT_")]:
            patch.delenv(name)
        patch.setenv("MINDINSIGHT_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
        yield


@pytest.fixture
def workspace(tmp_path_factory, monkeypatch):
    """An empty workspace for one test."""
    folder = tmp_path_factory.mktemp("workspace")
    monkeypatch.setenv("MINDINSIGHT_WORKSPACE", str(folder))
    return folder


def _missing(message):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        _missing(f"The real files of other tools are not at {folder}.")
    return folder


@pytest.fixture(params=[MINDSPORE, TENSORBOARD], ids=repr)
def fmt(request):
    return request.param


@pytest.fixture(scope="session")
def mindspore_runs(tmp_path_factory):
    """A folder with the run `theirs`, which MindSpore's own collector recorded."""
    folder = tmp_path_factory.mktemp("mindspore")
    train(folder / "theirs", "--theirs")
    return folder


@pytest.fixture(scope="session")
def client_for():
    """Gives a test client for the runs in a folder."""

    def make(folder, **options):
        store = unloaded_store(folder)
        store.load()
        app = create_app(store, ServerSettings(str(folder), str(Path.home()), **options))
        return app.test_client()

    return make


@pytest.fixture
def sweep(tmp_path, workspace):
    """A folder with five runs that differ in their settings, and in which of them they have."""
    folder = tmp_path / "runs"
    common = {"optimizer": "Adam", "augment": True}
    write_run(
        folder / "adam/1", {**common, "rate": 0.001}, loss=[3, 2, 1.5], acc=[0.5, 0.75, 0.625]
    )
    write_run(folder / "adam/2", {**common, "rate": 0.01}, loss=[2, 0.5, 1], acc=[0.25, 0.5, 0.875])
    write_run(folder / "adam/10", {**common, "rate": 0.1, "augment": False}, loss=[4, math.nan])
    write_run(folder / "sgd/1", {"optimizer": "SGD", "rate": 0.01, "odd name": 1}, loss=[5, 0.01])
    write_run(folder / "bare", loss=7)
    return folder


@pytest.fixture(scope="session")
def recorded_models(tmp_path_factory):
    """A ResNet-50 and a transformer, from both frameworks, in every form that those can write."""
    folder = tmp_path_factory.mktemp("models")
    parts = ("torch", "mindspore")
    with ThreadPoolExecutor() as pool:
        command = (sys.executable, "-m", "tests.support.models")
        list(pool.map(lambda part: checked(part, folder, command=command, cwd=ROOT), parts))
    return folder


@pytest.fixture(scope="module")
def bench(compiled_bench):
    """Vulkan's tools and driver are in the environment while a module's tests use this."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in vulkan.environment().items():
            patch.setenv(name, value)
        yield compiled_bench


@pytest.fixture(scope="session")
def compiled_bench(tmp_path_factory):
    if not vulkan.environment():
        _missing("Vulkan's tools are not installed. `build/setup.sh test` says how.")
    return vulkan.Bench(tmp_path_factory.mktemp("vulkan"))
