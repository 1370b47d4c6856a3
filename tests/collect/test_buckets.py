"""Recording into object storage, which is a real S3 server on loopback."""

import io
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

import mindinsight as mi
from mindinsight import explainer
from mindinsight.accuracy import GradientMonitor, PrecisionDebugger
from mindinsight.core.uploads import Uploader
from mindinsight.frameworks.mindspore import take_operator_values
from mindinsight.landscape import loss_landscape
from tests.collect import test_lightning, test_transformers
from tests.support.buckets import KEY, s3_server
from tests.support.decoders import mindspore_values
from tests.support.processes import eventually, run
from tests.support.training import batches, build


@pytest.fixture(scope="module")
def server():
    with s3_server() as running:
        yield running


@pytest.fixture(autouse=True)
def s3(server, monkeypatch, tmp_path_factory, workspace):
    """Each test also checks that nothing appears in the working folder."""
    for name, value in {
        **server.environment,
        "OBS_ENDPOINT": server.client.meta.endpoint_url,
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("staging")))
    monkeypatch.chdir(tmp_path_factory.mktemp("working"))
    server.refuses = False
    yield server
    assert os.listdir() == []


def objects(s3, prefix):
    listed = s3.client.list_objects_v2(Bucket="runs", Prefix=prefix).get("Contents", [])
    get = partial(s3.client.get_object, Bucket="runs")
    return {entry["Key"]: get(Key=entry["Key"])["Body"].read() for entry in listed}


def steps_of(url, tag, name="."):
    return mi.open(url).runs[name].scalars(tag).step.tolist()


def test_a_record_with_lineage_and_exported_tensors(s3, tmp_path):
    take_operator_values()  # What another test's summary operators left would be exported too.
    with mi.SummaryRecord("s3://runs/record", export_options={"tensor_format": "npy"}) as record:
        record.add_value("custom_lineage_data", "own", {"seed": 7})
        record.add_value("tensor", "weights", [1, 2])
        for step in (1, 2):
            record.add_value("scalar", "loss", step / 2)
            record.record(step)
            record.flush()
            assert steps_of("s3://runs/record", "loss")[-1] == step
    stored = objects(s3, "record/")
    (tmp_path / "events_MS").write_bytes(stored[record.log_dir.removeprefix("s3://runs/")])
    assert [point[2] for point in mindspore_values(tmp_path, "scalar_value")["loss"]] == [0.5, 1]
    [tensor] = (content for key, content in stored.items() if key.endswith("/weights_1.npy"))
    assert (np.load(io.BytesIO(tensor)).tolist(), len(stored)) == ([1, 2], 3)
    assert mi.open("s3://runs/record").runs["."].hyperparameters == {"seed": 7}
    del record
    eventually(lambda: not os.listdir(tempfile.tempdir))


def test_a_killed_writer_with_runs_below_it_in_obs(s3):
    source = """
import os, mindinsight as mi
writer = mi.SummaryWriter("obs://runs/killed")
for step in range(3):
    writer.add_scalar("loss", 1, step)
    writer.add_scalars("score", {"a": 1}, step)
os.kill(os.getpid(), 9)
"""
    assert run("-c", source, command=[sys.executable]).returncode == -9
    eventually(lambda: len(objects(s3, "killed/")) == 2)
    assert steps_of("obs://runs/killed", "loss") == [0, 1, 2]
    assert steps_of("obs://runs/killed", "score", "score_a") == [0, 1, 2]


def test_an_outage_loses_nothing(s3, caplog):
    with mi.SummaryWriter("s3://runs/outage") as writer:
        s3.refuses = True
        writer.add_scalar("loss", 1, 1)
        writer.flush()
        s3.refuses = False
        writer.add_scalar("loss", 1, 2)
    assert (steps_of("s3://runs/outage", "loss"), writer.lost) == ([1, 2], 0)
    [warning] = caplog.messages
    assert "s3://runs/outage: the storage refused the credentials, so the files wait in" in warning


def test_a_large_file_is_extended_and_replaced_only_if_its_start_changes(s3, tmp_path):
    content = np.random.default_rng(0).bytes(6 << 20)
    uploader = Uploader(tmp_path, Path("s3://runs/large"))
    # The object's middle shows which uploads have sent the whole file.
    changed_middle = content[:9000] + bytes(9) + content[9009:]
    for local, stored in (
        (content, content),
        (changed_middle + b"more", content + b"more"),
        (b"new" + changed_middle[3:] + b"more",) * 2,
    ):
        (tmp_path / "file").write_bytes(local)
        uploader.upload()
        assert objects(s3, "large/") == {"large/file": stored}


def test_a_profile():
    layer = torch.nn.Linear(2, 1)
    with mi.ProfileRecord("s3://runs/profile", (1, 2), layer) as record:
        for batch in record.batches(torch.ones(3, 2)):
            layer(batch)
    assert str(record.path).startswith("s3:/runs/profile/")
    assert [step.step for step in mi.open_profile("s3://runs/profile").steps()] == [1, 2]


@pytest.mark.acceptance
def test_values_are_uploaded_without_a_flush(s3):
    with mi.SummaryWriter("s3://runs/live") as writer:
        writer.add_scalar("loss", 1, 1)
        eventually(lambda: objects(s3, "live/"))
        assert steps_of("s3://runs/live", "loss") == [1]


@pytest.mark.acceptance
def test_the_collectors_the_monitor_and_the_analyses(tmp_path):
    base = "s3://runs/all"
    build().train(1, batches(), callbacks=[mi.SummaryCollector(f"{base}/mindspore", 3)])
    fitting = test_lightning.trainer(tmp_path, mi.LightningCollector(f"{base}/lightning"))
    fitting.fit(test_lightning.Regression(), test_lightning.loader(), test_lightning.loader())
    test_transformers.trainer(tmp_path, mi.TransformersCollector(f"{base}/transformers")).train()
    network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(48, 2))
    images, optimizer = torch.rand(2, 3, 4, 4), torch.optim.SGD(network.parameters(), 0.1)
    with GradientMonitor(network, optimizer, f"{base}/monitor"):
        network(images).sum().backward()
        optimizer.step()
    data = [(images, torch.tensor([0, 1]))], ["a", "b"]
    runner = explainer.ImageClassificationRunner(
        f"{base}/explained", data, network, torch.nn.Softmax(1)
    )
    runner.register_saliency([explainer.Gradient(network)])
    runner.run()
    loss_landscape(
        network, lambda net: net(images).square().mean(), size=3, log_dir=f"{base}/landscape"
    )
    assert steps_of(base, "loss/auto", "mindspore") == [1, 3, 6]
    assert steps_of(base, "loss/auto", "lightning") == [0, 2, 5, 8, 11]
    assert steps_of(base, "train/loss", "transformers") == [2, 4, 6]
    assert steps_of(base, "grad_norm/1.weight", "monitor") == [1]
    assert mi.open(base).runs["explained"].explanations().overview.sample_count == 2
    assert list(mi.open(base).runs["landscape"].landscapes) == ["final"]


LAYER = torch.nn.Linear(2, 1)
RECORDERS = {
    "record": mi.SummaryRecord,
    "writer": mi.SummaryWriter,
    "collector": mi.SummaryCollector,
    "lightning": mi.LightningCollector,
    "transformers": mi.TransformersCollector,
    "monitor": partial(GradientMonitor, LAYER, torch.optim.SGD(LAYER.parameters(), 0.1)),
    "profile": partial(mi.ProfileRecord, network=LAYER),
    "profile collector": mi.ProfileCollector,
}
LOCAL_ONLY = {
    "capture": partial(mi.capture, LAYER),
    "capture collector": mi.CaptureCollector,
    "dump_config": mi.dump_config,
    "debugger": lambda url: PrecisionDebugger(dump_path=url),
    "landscape weights": partial(
        mi.SummaryCollector,
        collect_specified_data={"collect_landscape": {"intervals": [[1, 2, 3]]}},
    ),
}


@pytest.mark.parametrize("name", [*RECORDERS, *LOCAL_ONLY])
def test_other_urls_are_refused_at_once(name):
    urls = ["gs://a/b", Path("gs://a/b"), "hdfs:///a", "simplecache::s3://a", "S3://a", "s3://"]
    for url in [*urls, "s3://me:hush@runs/a", *(["s3://runs/a"] if name in LOCAL_ONLY else [])]:
        with pytest.raises(ValueError, match=r"://|URL") as refusal:
            {**RECORDERS, **LOCAL_ONLY}[name](url)
        assert "hush" not in str(refusal.value)


@pytest.mark.parametrize("name", RECORDERS)
def test_a_bucket_that_takes_nothing_is_refused_at_once(s3, name):
    with pytest.raises(mi.WriteError, match="s3://missing/a: there is no such bucket"):
        RECORDERS[name]("s3://missing/a")
    s3.refuses = True
    with pytest.raises(mi.WriteError, match="refused the credentials") as refusal:
        RECORDERS[name]("s3://runs/refused")
    assert KEY not in str(refusal.value)


def test_a_file_url_is_a_local_folder(tmp_path):
    with mi.SummaryWriter(f"file://{tmp_path}") as writer:
        writer.add_scalar("loss", 1, 1)
    assert steps_of(tmp_path, "loss") == [1]
