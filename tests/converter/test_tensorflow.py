import numpy as np
import pytest
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.util.tensor_util import make_ndarray

from mindinsight.converter import convert_model
from mindinsight.core.errors import FormatError, InvalidValueError
from tests.support import environments
from tests.support.processes import ROOT, checked


@pytest.fixture(scope="module")
def graphs(shared_data):
    return shared_data / "tf-graph" / "gru-and-regression"


def constants(path):
    nodes = GraphDef.FromString(path.read_bytes()).node
    return {one.name: make_ndarray(one.attr["value"].tensor) for one in nodes if one.op == "Const"}


def test_a_line(tmp_path, graphs, converted):
    path, x = graphs / "regression/graphdef/frozen.pb", np.arange(4, dtype=np.float32)
    with pytest.raises(InvalidValueError, match="Give --shape for each of: X"):
        convert_model(path, tmp_path)
    slope, offset = constants(path).values()
    converted(convert_model(path, tmp_path, shapes=[(4,)], verify=False)).check(
        [x], slope * x + offset
    )


def test_an_unrolled_gru_is_one_cell(tmp_path, graphs, converted):
    """The expected outputs are NumPy's, from the graph's weights."""
    weights = {one.shape: one for one in constants(graphs / "gru/frozen.pb").values()}
    images, state = np.random.default_rng(0).random((3, 784), np.float32), np.zeros((3, 128))
    for row in images.reshape(3, 28, 28).transpose(1, 0, 2):
        gates = 1 / (1 + np.exp(-np.hstack([row, state]) @ weights[156, 256] - weights[256,]))
        reset, update = np.hsplit(gates, 2)
        candidate = np.tanh(np.hstack([row, reset * state]) @ weights[156, 128] + weights[128,])
        state = update * state + (1 - update) * candidate
    conversion = convert_model(
        graphs / "gru/frozen.pb", tmp_path, shapes=[(1, 784), ()], verify=False
    )
    script = converted(conversion)
    script.check([images, np.float32(1)], state @ weights[128, 10] + weights[10,])
    assert (script.text.count("ops.tanh("), len(script.network.trainable_params())) == (1, 6), (
        script.text
    )


def test_a_saved_model_is_refused(tmp_path, graphs):
    with pytest.raises(
        FormatError, match=r"saved_model\.pb cannot be converted: it is a SavedModel"
    ):
        convert_model(graphs / "regression/saved_model/saved_model.pb", tmp_path)


@pytest.mark.acceptance
def test_beside_tensorflow_itself(tmp_path, graphs, converted):
    python = environments.tensorflow()
    checked(ROOT / "tests/support/frozen_graphs.py", tmp_path, graphs, command=[python, "-I"])
    for name in ("regression", "gru", "convolutional", "attentive"):
        expected = (feeds := dict(np.load(tmp_path / f"{name}.npz"))).pop("expected")
        conversion = convert_model(tmp_path / f"{name}.pb", tmp_path, inputs=feeds)
        assert conversion.verification.verdict == "same", [*conversion.verdict()]
        converted(conversion).check(feeds.values(), expected)
    # Channels come first from the input on, until pixels are repeated by reshaping.
    assert (tmp_path / "convolutional.py").read_text().count("permute") == 2
