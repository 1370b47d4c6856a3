"""Running a source as it is, and as it was converted."""

import importlib.util
import sys

import numpy as np

IMPORTS = "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n"


def imported(path):
    """From a file, since MindSpore's compiler reads the source."""
    spec = importlib.util.spec_from_file_location(f"{path.parent.name}_{path.stem}", path)
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    return module


def arrays(value):
    if isinstance(value, (tuple, list)):
        return [array for one in value for array in arrays(one)]
    if hasattr(value, "asnumpy"):
        return [value.asnumpy()]
    return [np.asarray(value.detach() if hasattr(value, "detach") else value)]


def assert_same(ours, theirs):
    ours, theirs = arrays(ours), arrays(theirs)
    assert [one.shape for one in ours] == [one.shape for one in theirs]
    for our, their in zip(ours, theirs):
        assert our.dtype == their.dtype or our.dtype.kind == their.dtype.kind == "i"
        np.testing.assert_allclose(our, their, rtol=2e-5, atol=2e-5)


def shuffled(module):
    """With weights and statistics that are not those which any new layer has."""
    import torch

    torch.manual_seed(0)
    for name, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            tensor.uniform_(*((0.5, 1.5) if name.endswith("running_var") else (-0.6, 0.6)))
    return module.eval()
