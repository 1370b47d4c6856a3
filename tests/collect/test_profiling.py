"""Profiling real trainings with each framework's own profiler."""

import csv
import gc
import os
import sys
import time

import pytest
import torch
from torch import nn

import mindinsight as mi
from tests.support.processes import ROOT, checked
from tests.support.profiled_training import SLEEP
from tests.support.traces import by_name


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))


def loader(count=6, pause=0):
    for _ in range(count):
        time.sleep(pause)
        yield torch.ones(16, 64)


def train(model, batches):
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    for batch in batches:
        model(batch).mean().backward()
        optimizer.step()
    return model[0].weight


def test_pytorch(tmp_path):
    model = network()
    with mi.ProfileRecord(tmp_path, (2, 4), model) as record:
        weights = train(model, record.batches(loader(pause=SLEEP)))
    profile = mi.open_profile(record.path)
    assert torch.equal(weights, train(network(), loader()))
    assert ([one.step for one in profile.steps()], profile.diagnostics) == ([2, 3, 4], [])
    assert all(one.split.input >= SLEEP * 0.99e9 for one in profile.steps())
    assert "input-bound" in [one.rule for one in profile.findings()]
    first = {one.path: one for one in profile.modules()}["Sequential/0-Linear"]
    assert 0 < first.backward_ns < first.host_ns
    assert by_name(profile.operators())["aten::addmm"].count == 6
    assert profile.memory().peak_bytes >= 4 * (16 * 64 + 16 * 32)
    assert not torch.nn.modules.module._global_forward_pre_hooks


def test_operators_agree_with_pytorchs_own_table(tmp_path):
    model = nn.TransformerEncoderLayer(16, 2, 32)
    with torch.profiler.profile() as theirs:
        model(torch.ones(4, 2, 16)).sum().backward()
    theirs.export_chrome_trace(str(tmp_path / "trace.json"))
    ours = by_name(mi.open_profile(tmp_path).operators())
    assert len(ours) == len(theirs.key_averages()) > 50
    for row in theirs.key_averages():
        own = ours[row.key]
        expected = row.count, row.cpu_time_total, row.self_cpu_time_total
        assert (own.count, own.total_ns / 1000, own.self_ns / 1000) == pytest.approx(
            expected, abs=0.5
        )


def test_a_loop_that_counts_its_own_steps_and_collects_garbage(tmp_path):
    with mi.ProfileRecord(tmp_path, (1, 2), framework="torch", stacks=True) as record:
        for batch in loader(3):
            batch.sum()
            gc.collect()
            record.step()
    profile = mi.open_profile(tmp_path)
    assert [one.step for one in profile.steps()] == [1, 2]
    assert "garbage-collection" in [one.rule for one in profile.findings()]
    assert by_name(profile.operators("stack"))["aten::sum"].stack


@pytest.mark.parametrize(
    ("variable", "steps", "expected"),
    [
        ("", None, []),
        ("off", (1, 2), []),
        ("on", None, [3, 4, 5, 6, 7]),
        ("2:3", (5, 6), [2, 3]),
        ("soon", (5, 6), [5, 6]),
    ],
)
def test_the_variable_has_the_last_word(tmp_path, monkeypatch, variable, steps, expected):
    monkeypatch.setenv("MINDINSIGHT_PROFILE", variable)
    with mi.ProfileRecord(tmp_path, steps, model := network()) as record:
        train(model, record.batches(loader(8)))
    assert [
        one.step for one in (mi.open_profile(record.path).steps() if record.path else [])
    ] == expected


def test_a_training_that_is_too_short_or_cannot_be_written_goes_on(tmp_path, caplog):
    (tmp_path / "file").touch()
    for folder in (tmp_path, tmp_path / "file"):
        with mi.ProfileRecord(folder, (5, 6), model := network()) as record:
            assert len(list(record.batches(loader(2)))) == 2
    assert "it begins at step 5, and the training ended after 2." in caplog.text
    assert f"Profiling into {tmp_path / 'file'} failed" in caplog.text
    with pytest.raises(ValueError, match="counted from 1"):
        mi.ProfileRecord(tmp_path, (0, 3), model)


def test_starting_a_loader_is_part_of_the_wait(tmp_path):
    class Slow:
        def __iter__(self):
            time.sleep(SLEEP)
            return loader(2)

    with mi.ProfileRecord(tmp_path, (3, 3), model := network()) as record:
        for _ in range(2):
            train(model, record.batches(Slow()))
    assert mi.open_profile(tmp_path).steps()[0].split.input >= SLEEP * 0.99e9


def test_a_training_that_ends_among_the_steps_has_only_real_ones(tmp_path):
    with mi.ProfileRecord(tmp_path, (2, 9), model := network()) as record:
        train(model, record.batches(loader(4)))
    assert [one.step for one in mi.open_profile(tmp_path).steps()] == [2, 3, 4]


def test_an_evaluation_within_the_training_does_not_end_it(tmp_path):
    """MindSpore's `Model.fit` enters its callbacks again for each."""
    with mi.ProfileRecord(tmp_path, (4, 5), model := network()) as record:
        for _ in range(2):
            train(model, record.batches(loader(3)))
            with record:
                pass
    assert [one.step for one in mi.open_profile(tmp_path).steps()] == [4, 5]


def profiled(folder, mode, callback, python=sys.executable, **variables):
    command = (python, "-m", "tests.support.profiled_training")
    checked(folder, mode, callback, command=command, cwd=ROOT, env={**os.environ, **variables})
    profile = mi.open_profile(folder)
    assert [one.step for one in profile.steps()] == [51, 52, 53, 54, 55]
    assert (profile.format, profile.platform, profile.diagnostics) == ("MindSpore", "CPU", [])
    assert by_name(profile.operators("type"))["Conv2D"].count == 5
    assert all(one.compute_ns for one in profile.steps())
    return profile


def test_mindspore_names_the_slow_stage(tmp_path):
    profile = profiled(tmp_path, "GRAPH_MODE", "own")
    assert {one.rule: one.name for one in profile.findings()}["input-bound"] == "Map 0"
    theirs = csv.DictReader(next(tmp_path.rglob("cpu_op_type_info_0.csv")).read_text().splitlines())
    ours = by_name(profile.operators("type"))
    for row in theirs:
        assert ours[row["op_type"]].total_ns / 1e6 == pytest.approx(
            float(row["total_compute_time"]), rel=0.01
        )


def test_the_variable_makes_the_summary_collector_profile(tmp_path):
    profiled(tmp_path, "PYNATIVE_MODE", "summary", MINDINSIGHT_PROFILE="51:55")
    assert mi.open(tmp_path).runs["."].scalars("loss/auto").step[-1] == 120


def test_nvtx_ranges_end_with_the_first_optimizer(monkeypatch, caplog):
    """There is no CUDA here, so its three calls are stand-ins."""
    if not torch.cuda.is_available():
        assert (mi.annotate_nvtx(), "no CUDA device" in caplog.text) == (False, True)
    calls, endings = [], []
    monkeypatch.setattr("atexit.register", endings.append)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.autograd.profiler, "emit_nvtx", lambda **_: torch.no_grad())
    monkeypatch.setattr(torch.cuda.nvtx, "range_start", calls.append)
    monkeypatch.setattr(torch.cuda.nvtx, "range_end", lambda _: calls.append("end"))
    first, second = (torch.optim.SGD(network().parameters(), 0.1) for _ in range(2))
    endings.clear()
    assert mi.annotate_nvtx()
    for optimizer in (first, second) * 2:
        optimizer.step()
    endings[0]()
    first.step()
    assert calls == ["global_step", "end", "global_step", "end", "global_step"]
