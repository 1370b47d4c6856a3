"""Logs of explanations with made-up samples."""

import numpy as np

from mindinsight.explainer.writing import LogWriter
from mindinsight.formats import explanation_log as log
from mindinsight.model.explanation import Prediction, SaliencyMap, Sample


def write_many(folder, count, classes=1000, methods=("Gradient", "GradCAM", "Occlusion")):
    """Each tenth sample is taken for the next class. All share one picture and one map."""
    random, writer = np.random.default_rng(0), LogWriter(folder)
    image = writer.image(0, random.random((3, 224, 224)))
    saliency = writer.saliency(0, "all", 0, np.hypot(*np.ogrid[-99:125, -99:125]))
    records = [log.header_record(log.Header([f"class {n}" for n in range(classes)], methods, []))]
    for number, (level, spread) in enumerate(random.uniform([0.5, 0], [1, 0.2], (count, 2))):
        label, figures = number // 10 % classes, (spread, level - spread, min(level + spread, 1))
        own = [Prediction(label, True, True, level, *figures)]
        if number % 10 == 0:
            own = [
                Prediction(label, True, False, 1 - level, spread, 0, 0.5),
                Prediction((label + 1) % classes, False, True, level, *figures),
            ]
        maps = [SaliencyMap(method, one.label, saliency) for one in own for method in methods]
        records.append(log.sample_record(Sample(number, image, own, maps)))
    writer.append(b"".join([*records, log.scores_record([], is_last=True)]))
    return writer.path
