"""Real TensorFlow's side of the converter's checks, for an environment that has it."""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

layers, random = keras.layers, np.random.default_rng(0)


def convolutional():
    x = image = keras.Input((20, 20, 3))
    x = layers.Conv2D(8, 3, 2, "same", activation="relu")(x)
    y = layers.ReLU(6)(layers.BatchNormalization()(layers.DepthwiseConv2D(3, 1, "same", 2)(x)))
    x = layers.Add()([x, layers.Conv2D(8, 1, activation="swish")(y)])
    x = layers.Concatenate()([layers.MaxPool2D(3, 2, "same")(x), layers.AvgPool2D(3, 2, "same")(x)])
    x = layers.UpSampling2D(interpolation="bilinear")(layers.ZeroPadding2D(((0, 1), (2, 0)))(x))
    x = layers.GlobalAveragePooling2D()(layers.UpSampling2D()(layers.LeakyReLU()(x)))
    return keras.Model(image, layers.Dense(5, activation="softmax")(x))


def attentive():
    x = rows = keras.Input((6, 8))
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x))
    x = layers.Dense(8, activation="gelu")(x)
    return keras.Model(rows, layers.Dense(3)(layers.Flatten()(x[:, ::-2, None, 1:])))


def save(folder, name, content, feeds, output):
    (folder / f"{name}.pb").write_bytes(content)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(content), name="")
        result = session.run(f"{output}:0", {f"{key}:0": one for key, one in feeds.items()})
    np.savez(folder / f"{name}.npz", **feeds, expected=result)


if __name__ == "__main__":
    folder, shared = map(Path, sys.argv[1:])
    for make in (convolutional, attentive):
        model = make()
        model.set_weights([one + random.random(one.shape) / 4 for one in model.get_weights()])
        traced = tf.function(lambda x, model=model: model(x)).get_concrete_function(
            tf.TensorSpec(model.input_shape)
        )
        content = convert_variables_to_constants_v2(traced).graph.as_graph_def().SerializeToString()
        save(
            folder,
            make.__name__,
            content,
            {"x": random.standard_normal((3, *model.input_shape[1:]), np.float32)},
            "Identity",
        )
    rows = random.random((3, 784), np.float32)
    save(
        folder,
        "gru",
        (shared / "gru/frozen.pb").read_bytes(),
        {"X": rows, "keep_prob": np.float32(1)},
        "output",
    )
    save(
        folder,
        "regression",
        (shared / "regression/graphdef/frozen.pb").read_bytes(),
        {"X": rows[0]},
        "pred",
    )
