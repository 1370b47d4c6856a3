"""The hardware's load: this machine's own, and that of stand-ins for accelerators."""

import json
import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

import mindinsight as mi
from mindinsight.monitor.ascend import chips_in
from tests.server.test_routes import ask
from tests.support import devices
from tests.support.processes import checked

MIB = 1 << 20


def test_a_busy_core_shows():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            look = mi.hardware(0.5)
        finally:
            spinner.kill()
    assert len(look.core_percent) == psutil.cpu_count()
    assert sum(look.core_percent) > 60
    assert look.cpu_percent == pytest.approx(sum(look.core_percent) / psutil.cpu_count(), abs=0.1)
    assert look.memory_total == os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert look.disk_used == pytest.approx(shutil.disk_usage(".").used, rel=0.05)


@pytest.mark.skipif(
    bool(shutil.which("nvidia-smi") or shutil.which("npu-smi")), reason="It has one."
)
def test_devices_that_are_absent_are_not_shown():
    look = mi.hardware(0)
    assert (look.accelerators, look.problems) == ((), ())


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            devices.ONE_CHIP_A_CARD,
            [
                (2, "910B3", 87, 40960, 65536, 251.5, 61, "OK"),
                (5, "910B3", 0, 3072, 65536, 90, 38, "Warning"),
            ],
        ),
        (
            devices.TWO_CHIPS_A_CARD,
            [
                (6, "Ascend910", 5, 3072, 65536, 170, 40, "OK"),
                (7, "Ascend910", 0, 2048, 65536, None, 41, "OK"),
            ],
        ),
        (devices.WITHOUT_HBM, [(1, "310P3", 12, 1024, 21504, None, 47, "OK")]),
    ],
    ids=["910B", "910C", "310P"],
)
def test_the_tables_of_npu_smi(table, expected):
    assert chips_in(table) == [
        mi.Accelerator("npu", index, name, load, used * MIB, total * MIB, *rest)
        for index, name, load, used, total, *rest in expected
    ]


def test_npu_smi_that_fails_is_quoted(tmp_path):
    environment = devices.with_npu_smi(tmp_path, "dcmi module initialize failed", status=1)
    result = checked("hardware", env=environment)
    assert "npu-smi lists no chip. It said: dcmi module initialize failed" in result.stderr
    assert "memory" in result.stdout


def test_gpus_through_nvml(tmp_path):
    environment = devices.with_nvml(tmp_path)
    whole, partial, lost = json.loads(checked("hardware", "--json", env=environment).stdout)[
        "accelerators"
    ]
    assert mi.Accelerator(**whole) == mi.Accelerator(
        "gpu", 0, "Test GPU", 93, 29.5e9, 80e9, 312.5, 66
    )
    assert (partial["utilization_percent"], partial["memory_used"]) == (None, 30e9)
    assert "lost" in lost["health"]
    assert (
        "Test GPU: 93 %, 29.5 of 80.0 GB, 312 W, 66 °C"
        in checked("hardware", env=environment).stdout
    )


@pytest.fixture
def npus(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PATH", devices.with_npu_smi(tmp_path_factory.mktemp("tools"))["PATH"])


def test_the_old_route(tmp_path, client_for, npus):
    answer = client_for(tmp_path).get("/v1/mindinsight/sysmetric/current").json
    assert list(answer["cpu"]["overall"]) == list(psutil.cpu_times_percent()._fields)
    assert len(answer["cpu"]["percpu"]) == psutil.cpu_count()
    assert sum(answer["cpu"]["overall"].values()) == pytest.approx(100, abs=1)
    assert list(answer["memory"]["virtual"]) == ["available", "used", "others"]
    assert sum(answer["memory"]["virtual"].values()) >= psutil.virtual_memory().total
    assert answer["npu"][0] == {
        "chip_name": "910B3",
        "device_id": 2,
        "available": False,
        "health": 0,
        "ip_address": None,
        "aicore_rate": 87,
        "hbm_info": {"memory_size": 65536, "memory_usage": 40960},
        "power": 251.5,
        "temperature": 61,
        "success": True,
    }
    assert answer["npu"][1]["health"] == 1


def test_the_history_grows(tmp_path, client_for):
    client = client_for(tmp_path)
    [first] = ask(client, "/api/hardware")["looks"]
    time.sleep(2)
    [second] = ask(client, "/api/hardware", since=first["time"])["looks"]
    assert ask(client, "/api/hardware")["looks"][:2] == [first, second]


def test_it_is_recorded_at_the_steps_of_the_loss(tmp_path, npus):
    with (
        mi.SummaryRecord(tmp_path / "on", collect_hardware=True) as on,
        mi.SummaryRecord(tmp_path / "off") as off,
    ):
        for step in range(0, 300, 10):
            for record in (on, off):
                record.add_value("scalar", "loss", 1)
                record.record(step)
            time.sleep(0.1)
    runs = mi.open(tmp_path).runs
    assert runs["off"].tags() == ["loss"]
    load = runs["on"].scalars("hardware/npu2/utilization_percent", superseded=True)
    assert len(load) == len(set(load.step)) >= 2
    assert set(load.step) <= set(runs["on"].scalars("loss").step)
    assert set(load.value) == {87}
    own = runs["on"].scalars("hardware/process_memory_gb").value[-1]
    assert own == pytest.approx(psutil.Process().memory_info().rss / 1e9, rel=0.3)
