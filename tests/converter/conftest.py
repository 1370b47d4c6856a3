from runpy import run_path

import mindspore as ms
import numpy as np
import pytest


class Converted:
    """A script and its checkpoint, loaded as a user would."""

    def __init__(self, conversion):
        assert conversion.unconverted == []
        ms.set_context(mode=ms.PYNATIVE_MODE)
        self.text = conversion.script.read_text()
        self.network = [
            one for one in run_path(conversion.script).values() if isinstance(one, type)
        ][-1]()
        for path in conversion.checkpoints:
            assert ms.load_param_into_net(self.network, ms.load_checkpoint(str(path))) == ([], [])

    def check(self, inputs, expected):
        found = self.network(*(ms.Tensor(np.asarray(one)) for one in inputs))
        found, expected = (
            one if isinstance(one, (tuple, list)) else [one] for one in (found, expected)
        )
        assert len(found) == len(expected)
        for ours, theirs in zip(found, expected):
            theirs = np.asarray(theirs.detach() if hasattr(theirs, "detach") else theirs)
            assert ours.shape == theirs.shape
            np.testing.assert_allclose(ours.asnumpy(), theirs, 0, 1e-4 * abs(theirs).max())


@pytest.fixture
def converted():
    return Converted
