"""What today's TensorFlow and Keras write, against their own account of it."""

import json

import pytest

import mindinsight as mi
from tests.support import environments
from tests.support.processes import script

pytestmark = pytest.mark.acceptance

SOURCE = """
import collections, json, keras, numpy as np, tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from keras import layers

images = keras.Input((8, 8, 3))
x = layers.Conv2D(4, 3, padding="same")(images)
inner = keras.Sequential([layers.Conv2D(4, 3, padding="same"), layers.ReLU()], name="inner")
x = layers.Dense(3)(layers.GlobalAveragePooling2D()(layers.Add(name="sum")([x, inner(x)])))
model = keras.Model(images, x)
model.compile("sgd", "mse")
board = keras.callbacks.TensorBoard("keras", write_graph=True)
model.fit(np.zeros((4, 8, 8, 3)), np.zeros((4, 3)), callbacks=[board], verbose=0)
model.export("saved", verbose=False)

function = tf.function(lambda batch: model(batch))
tf.summary.trace_on()
function(tf.zeros((2, 8, 8, 3)))
with tf.summary.create_file_writer("trace").as_default():
    tf.summary.trace_export("call", 0)

[meta] = SavedModel.FromString(open("saved/saved_model.pb", "rb").read()).meta_graphs
parts = {one.signature.name: one.node_def for one in meta.graph_def.library.function}
parts[""] = meta.graph_def.node
counts = {name: collections.Counter(node.op for node in nodes) for name, nodes in parts.items()}
json.dump({"parameters": model.count_params(), "counts": counts}, open("facts.json", "w"))
"""


def test_a_saved_model_a_trace_and_the_layers(tmp_path):
    python = environments.tensorflow()
    script(SOURCE, python=python, cwd=tmp_path)
    facts = json.loads((tmp_path / "facts.json").read_text())
    for function, counts in facts["counts"].items():
        assert mi.open_graph(tmp_path / "saved", function=function).op_types == counts
    served = mi.open_graph(tmp_path / "saved")
    assert (served.op_types["Conv2D"], served.parameters) == (2, facts["parameters"])
    assert mi.open_graph(tmp_path / "trace").op_types["Conv2D"] == 2
    layers = mi.open_graph(tmp_path / "keras", "train/keras")
    sources = [(one.type, one.scope) for one in layers.upstream("sum", hops=1)]
    assert sources == [("Conv2D", ""), ("ReLU", "inner")]
