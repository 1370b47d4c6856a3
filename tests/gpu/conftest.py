"""With `--confcutdir tests/gpu` these tests leave out ../conftest.py, and need no MindSpore."""

import pytest
import torch


@pytest.fixture(autouse=True)
def _on_a_gpu(tmp_path_factory, monkeypatch):
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA device here.")
    monkeypatch.setenv("MINDINSIGHT_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
    torch.manual_seed(0)


@pytest.fixture
def allow_tf32():
    """Switches it for products of matrices and for convolutions, until the test ends."""
    backends = torch.backends.cuda.matmul, torch.backends.cudnn
    before = [one.allow_tf32 for one in backends]

    def switch(*values):
        for backend, value in zip(backends, values * 2):
            backend.allow_tf32 = value

    yield switch
    switch(*before)
