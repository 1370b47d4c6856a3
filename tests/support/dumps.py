"""Constructed dumps in MindSpore's layout."""

import numpy as np


def step_folder(root, step=0, rank=0, graph=0):
    folder = root / f"rank_{rank}" / "net" / str(graph) / str(step)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def tensor_path(folder, name, kind="Add", time=1, side="output", slot=0):
    return folder / f"{kind}.{name}.{time}.0.{time}.{side}.{slot}.DefaultFormat.npy"


def write_dump(root, *steps, rank=0):
    """Each step has arrays by `TYPE.name`, in the order of their calls."""
    for step, arrays in enumerate(steps):
        for time, (key, array) in enumerate(arrays.items(), 1):
            kind, _, name = key.partition(".")
            np.save(tensor_path(step_folder(root, step, rank), name, kind, time), array)
    return root


def write_npy(path, code, shape, content):
    """With any code for the type, also one that NumPy would not write."""
    with open(path, "wb") as file:
        header = {"descr": code, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(content)
