"""A log as MindSpore XAI 1.5 writes it, by its own messages, for an environment that has them.

XAI's runner refuses a CPU. The order and the contents of the records here follow its source.
"""

import struct
import sys
from pathlib import Path
from runpy import run_path

import google_crc32c
from PIL import Image

TRUTH = [[0], [1], [0, 2], [2], [1]]
PREDICTED = [[0], [2], [0, 1], [], [1]]
LOG = "events.out.events.summary.1635500000.0.host_explain"


def checksum(data):
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def picture(folder, name, mode, level):
    (path := folder / "_explain_1635500000" / name).parent.mkdir(parents=True, exist_ok=True)
    Image.new(mode, (8, 8), level).save(path)
    return f"_explain_1635500000/{name}"


def records(folder):
    names = {"explain_method": ["Gradient"], "benchmark_method": ["Faithfulness"]}
    yield {"metadata": {"label": ["cat", "dog", "bird", "fish"], **names}}
    for n, (true, predicted) in enumerate(zip(TRUTH, PREDICTED)):
        yield {"sample_id": n, "image_path": picture(folder, f"origin_images/0/{n}.jpg", "RGB", n)}
        high = 0.875 - n / 16
        inference = {
            "ground_truth_prob": [high if label in predicted else 0.25 for label in true],
            "ground_truth_prob_sd": [n / 64] * len(true),
            "predicted_label": predicted,
            "predicted_prob": [high] * len(predicted),
            "predicted_prob_sd": [n / 64] * len(predicted),
        }
        yield {"sample_id": n, "ground_truth_label": true, "inference": inference}
    layers = [{"prob": 0.75, "box": [0, 2, 4, 4]}, {"prob": 0.625, "box": [0, 2, 2, 2, 2, 4, 2, 2]}]
    yield {"sample_id": 0, "hoc": [{"label": 0, "mask": "gaussian:1", "layer": layers}]}
    for n, labels in enumerate(map(set.union, map(set, TRUTH), PREDICTED)):
        paths = {c: picture(folder, f"heatmap/Gradient/0/{n}_{c}.jpg", "L", 200) for c in labels}
        maps = [{"explain_method": "Gradient", "label": c, "heatmap_path": paths[c]} for c in paths]
        yield {"sample_id": n, "explanation": maps}
    score = {"total_score": 0.75, "label_score": [0.5, 0.875, 0.75, 0]}
    yield {
        "benchmark": [{"benchmark_method": "Faithfulness", "explain_method": "Gradient", **score}]
    }


if __name__ == "__main__":
    event, folder = run_path(sys.argv[1])["Event"], Path(sys.argv[2])
    payloads = [
        event(wall_time=1635500000, step=1, explain=r).SerializeToString() for r in records(folder)
    ]
    sizes = [struct.pack("<Q", len(payload)) for payload in payloads]
    framed = (part + checksum(part) for pair in zip(sizes, payloads) for part in pair)
    (folder / LOG).write_bytes(b"".join(framed))
