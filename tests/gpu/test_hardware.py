"""NVML's figures against those that nvidia-smi prints."""

import threading
import time

import pytest
import torch

import mindinsight as mi
from tests.gpu.networks import answer
from tests.support.processes import checked

pytestmark = pytest.mark.gpu

MIB = 2**20
FIELDS = "name", "memory.used", "memory.total", "utilization.gpu", "power.draw", "temperature.gpu"


def told():
    """By nvidia-smi, of the GPU that PyTorch uses."""
    uuid = torch.cuda.get_device_properties(0).uuid
    query = f"--id=GPU-{uuid}", f"--query-gpu=index,{','.join(FIELDS)}"
    line = checked(*query, "--format=csv,noheader,nounits", command=["nvidia-smi"]).stdout
    index, name, *figures = line.strip().split(", ")
    return int(index), name, *map(float, figures)


@pytest.fixture
def _busy():
    matrix, is_over = torch.randn(8192, 8192, device="cuda"), threading.Event()

    def multiply():
        while not is_over.is_set():
            (matrix @ matrix).sum().item()

    (thread := threading.Thread(target=multiply)).start()
    time.sleep(2)
    yield
    is_over.set()
    thread.join()


@pytest.mark.usefixtures("_busy")
def test_the_command_agrees_with_nvidia_smi():
    look = answer("hardware")
    index, name, used, total, utilization, watts, degrees = told()
    assert look["problems"] == []
    assert mi.Accelerator(**look["accelerators"][index]) == mi.Accelerator(
        *("gpu", index, name, pytest.approx(utilization, abs=10)),
        *(pytest.approx(size * MIB, abs=2 * MIB) for size in (used, total)),
        *(pytest.approx(watts, rel=0.2), pytest.approx(degrees, abs=4)),
    )
    assert utilization > 80


@pytest.mark.usefixtures("_busy")
def test_a_run_has_the_load(tmp_path):
    with mi.SummaryRecord(tmp_path, collect_hardware=True) as record:
        for step in range(1, 16):
            record.add_value("scalar", "loss", 1 / step)
            record.record(step)
            time.sleep(0.1)
    index, _, used, _, utilization, watts, degrees = told()
    run = mi.open(tmp_path).runs["."]
    names = "memory_used_gb", "utilization_percent", "power_w", "temperature_c"
    assert [run.scalars(f"hardware/gpu{index}/{name}").value[-1] for name in names] == [
        pytest.approx(used * MIB / 1e9, abs=0.003),
        pytest.approx(utilization, abs=10),
        pytest.approx(watts, rel=0.2),
        pytest.approx(degrees, abs=4),
    ]
