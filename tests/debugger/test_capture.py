"""What `capture` and `CaptureCollector` record, and that they change nothing."""

import _thread
import logging
import sys
from queue import SimpleQueue

import google_crc32c
import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import dataset, nn
from torch.utils.checkpoint import checkpoint

import mindinsight as mi
from mindinsight.debugger import DumpAnalyzer
from mindinsight.debugger.library import open_dump
from tests.support.faults import TRAININGS, batches, captured, torch_training
from tests.support.processes import ROOT, checked, free_port


def weights_of(network):
    if isinstance(network, torch.nn.Module):
        return [one.detach().numpy().tobytes() for one in network.parameters()]
    return [one.asnumpy().tobytes() for one in network.get_parameters()]


@pytest.mark.parametrize("framework", TRAININGS)
@pytest.mark.parametrize("level", ["operator", "module"])
def test_results_are_the_same_to_the_bit(tmp_path, framework, level):
    plain, train = TRAININGS[framework]()
    expected = list(map(train, batches(4)))
    network, train = TRAININGS[framework]()
    with mi.capture(network, tmp_path, level=level, tensors=True):
        assert list(map(train, batches(4))) == expected
    assert weights_of(network) == weights_of(plain)
    phases = {call.phase for call in open_dump(tmp_path, 64).frame(4, 0).calls}
    assert phases == {"weight", "forward", "backward", "gradient"}


@pytest.mark.parametrize(("level", "name"), [("operator", "0/linear (2)"), ("module", "0 (2)")])
def test_a_checkpoint_is_followed_on_autograds_own_thread(tmp_path, level, name):
    """An accelerator's backward pass runs on a thread that `threading` has not started."""
    network, x = torch.nn.Sequential(torch.nn.Linear(2, 2)), torch.ones(2, requires_grad=True)
    ended = SimpleQueue()
    with mi.capture(network, tmp_path, level=level):
        loss = checkpoint(network, x, use_reentrant=True).sum()
        _thread.start_new_thread(lambda: ended.put(loss.backward()), ())
        ended.get(timeout=60)
    assert {name, f"Gradients/{name}"} <= set(open_dump(tmp_path, 64).frame(1, 0).by_name)


def test_a_transformers_fused_inference_stays_fused(tmp_path):
    layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
    network, x = torch.nn.TransformerEncoder(layer, 2).eval(), torch.randn(4, 6, 16)
    padding = torch.arange(6).expand(4, 6) > 3
    with torch.no_grad():
        expected = network(x, src_key_padding_mask=padding)
        with mi.capture(network, tmp_path):
            assert torch.equal(network(x, src_key_padding_mask=padding).neg(), expected.neg())
    calls = open_dump(tmp_path, 64).frame(1, 0).calls
    assert [call.type for call in calls if call.phase == "forward"][:2] == [
        "TransformerEncoder",
        "neg",
    ]


def test_steps_scopes_and_ranks(tmp_path, monkeypatch):
    monkeypatch.setenv("RANK", "3")
    captured(tmp_path / "a", steps=[2, 4], scopes=["last"], ranks=[3])
    dump = open_dump(tmp_path / "a", 64)
    assert dump.keys == [(2, 3), (4, 3)]
    assert {call.scope for call in dump.frame(4, 3).calls} == {"last", "Gradients/last"}
    captured(tmp_path / "b", ranks=[0])
    assert not (tmp_path / "b").exists()


def test_the_sketch_sees_what_mean_and_norm_do_not(tmp_path):
    network, x = torch.nn.ReLU(), torch.arange(2000.0)
    with mi.capture(network, tmp_path):
        network(x), network(x[[1, 0, *range(2, 2000)]])
    one, other = (
        frame.by_name["relu"].outputs[0].figures for frame in open_dump(tmp_path, 64).frames()
    )
    assert (one.mean, one.zeros, one.norm) == (other.mean, other.zeros, pytest.approx(other.norm))
    assert one.checksum == google_crc32c.value(x.numpy().tobytes()) != other.checksum
    assert one.sketch != other.sketch


def test_the_last_steps_are_written_only_at_a_nan(tmp_path, caplog):
    network, train = torch_training()
    data = batches(9)
    data[6][0, 0, 0] = np.nan
    with mi.capture(network, tmp_path / "dump", keep_last=3, tensors=True):
        list(map(train, data[:6]))
        assert not (tmp_path / "dump").exists()
        list(map(train, data[6:]))
    analyzer = DumpAnalyzer(tmp_path / "dump")
    assert analyzer.get_iterations() == [5, 6, 7]
    [x] = analyzer.select_nodes("^first/linear", True)[0].get_input_tensors(5, 0)
    np.testing.assert_array_equal(x.value(), data[4][0])
    assert "first/linear is not finite in step 7" in caplog.text


def test_the_size_is_stated_and_bounded(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "mindinsight"):
        captured(tmp_path, tensors=True, max_size=60_000, steps=range(1, 5))
    assert "and 3 more steps will take" in caplog.text
    assert "it gets statistics only" in caplog.text
    assert sum(path.stat().st_size for path in tmp_path.glob("*.tensors")) <= 60_000
    first, *_, last = DumpAnalyzer(tmp_path).select_tensors("^first/linear", True)
    assert (first.value().shape, last.iteration, last.value()) == ((8, 16), 4, None)


def test_a_failure_ends_only_the_capture(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert len(captured(tmp_path / "file" / "dump")) == 4
    assert caplog.text.count("Capturing failed in step 1") == 1


def test_a_second_capture_goes_on_unless_it_overwrites(tmp_path):
    captured(tmp_path, None, "torch", 2)
    captured(tmp_path, None, "torch", 1)
    assert DumpAnalyzer(tmp_path).get_iterations() == [1, 2, 3]
    path = tmp_path / "step3.rank0.calls"
    path.write_text(path.read_text().replace('"writer":"', '"writer":"another '))
    with pytest.raises(ValueError, match="holds an earlier dump"):
        captured(tmp_path)
    captured(tmp_path, None, "torch", 1, overwrite=True)
    assert DumpAnalyzer(tmp_path).get_iterations() == [1]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"scopes": ["lsat"]}, "Did you mean 'last'"),
        ({"level": "L1"}, "level is"),
        ({"steps": 3}, "take a list"),
    ],
)
def test_bad_choices(tmp_path, choices, message):
    with pytest.raises(ValueError, match=message):
        captured(tmp_path, **choices)


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
def test_the_callback_beside_another_and_across_evaluations(tmp_path, mode):
    ms.set_context(mode=mode)
    network = nn.Dense(16, 16)
    model = ms.Model(network, nn.MSELoss(), nn.SGD(network.trainable_params()), metrics={"mse"})
    data = [dataset.NumpySlicesDataset(tuple(batches(1)[0]), ["x", "y"]).batch(4) for _ in range(2)]
    capture = mi.CaptureCollector(tmp_path, steps=[1, 5], tensors=True)
    model.fit(3, *data, callbacks=[mi.SummaryCollector(tmp_path / "run"), capture])
    assert mi.open(tmp_path).runs["run"].graph().parameters >= 16 * 17
    dump = open_dump(tmp_path, 64)
    assert dump.steps == [1, 5]
    phases = {call.phase for call in dump.frame(1, 0).calls}
    assert {"weight", "forward"} <= phases
    assert ("gradient" in phases) == (mode == ms.PYNATIVE_MODE)


@pytest.mark.parametrize(
    ("offset", "words"), [(0, "dump has no gradients"), (-1, "only the weights and the loss")]
)
def test_graph_mode_claims_no_more_than_it_saw(tmp_path, offset, words):
    class Root(nn.Cell):
        def __init__(self):
            super().__init__()
            self.weight = ms.Parameter(ms.Tensor([offset], ms.float32))

        def construct(self, x):
            return (self.weight.sqrt() * x).sum()

    ms.set_context(mode=ms.GRAPH_MODE)
    network, data = Root(), dataset.NumpySlicesDataset(np.zeros((1, 1), np.float32), ["x"])
    model = ms.Model(network, optimizer=nn.SGD(network.trainable_params()))
    model.train(1, data, callbacks=[mi.CaptureCollector(tmp_path)])
    finding = DumpAnalyzer(tmp_path).findings()[0]
    assert words in finding.message
    assert "dump_config" in finding.advice


def test_collectives_have_their_tensors_before_and_after(tmp_path):
    command = [sys.executable, "-m", "tests.support.collective_job"]
    checked(tmp_path, free_port(), command=command, cwd=ROOT)
    dump = open_dump(tmp_path, 64)
    frame = dump.frame(1, 0)

    def elements(values):
        return [dump.array(frame, value).tolist() for value in values]

    assert [(one.name, elements(one.inputs), elements(one.outputs)) for one in frame.calls] == [
        ("all_reduce", [[1, 1]], [[3, 3]]),
        ("div", [[3, 3]], [[1.5, 1.5]]),
        ("neg", [[1.5, 1.5]], [[-1.5, -1.5]]),
        ("broadcast", [[1, 1]], [[2, 2]]),
        ("all_gather", [[1, 1]], [[1, 1], [2, 2]]),
        ("reduce_scatter", [[1], [1]], [[3]]),
        ("square", [[1, 1]], [[1, 1]]),
        ("all_reduce (2)", [[1, 1]], [[2, 2]]),
        ("neg (2)", [[2, 2]], [[-2, -2]]),
        ("all_reduce (3)", [[1, 1]], [[3, 3]]),
    ]
    late = frame.by_name["all_reduce (2)"]
    assert (late.settings, "ReduceOp.MAX" in late.line.text) == ("MAX", True)
    assert frame.by_name["neg (2)"].inputs[0].source == (late.name, 0)
