"""Two runs' settings and packages, and files of them."""

import json

import mindspore
import numpy as np
import pytest

import mindinsight as mi
from mindinsight.accuracy import difference
from tests.support.events import write_run


def changes(section):
    return [(one.name, one.status, one.target, one.golden) for one in section.changes]


def between(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return difference(*(folder / name.replace("_", ".") for name in files))


def test_hyper_parameters(tmp_path):
    write_run(tmp_path / "a", {"rate": 0.1, "depth": 2, "amp": True, "decay": 0.01}, loss=1)
    write_run(tmp_path / "b", {"rate": 0.2, "depth": 2, "decay": float(np.float32(0.01))}, loss=1)
    found = difference(tmp_path / "a", tmp_path / "b")
    assert changes(found.settings) == [("rate", "differs", 0.1, 0.2), ("amp", "extra", True, None)]
    assert (found.settings.same, found.differs) == (2, ["settings"])


def test_the_packages_and_the_seed_that_runs_recorded(tmp_path, monkeypatch):
    installed = np.__version__
    for name, version, seed in (("a", "1.0.0", 1), ("b", installed, 2)):
        monkeypatch.setattr(np, "__version__", version)
        mindspore.set_seed(seed)
        with mi.SummaryRecord(tmp_path / name) as record:
            record.add_value("scalar", "loss", 1.0)
            record.record(1)
    found = difference(tmp_path / "a", tmp_path / "b")
    assert changes(found.packages) == [("numpy", "differs", "1.0.0", installed)]
    assert changes(found.environment) == [("seed", "differs", 1, 2)]

    (tmp_path / "freeze.txt").write_text(f"NumPy=={installed}\nnever-imported==1.0\n")
    assert difference(tmp_path / "b", tmp_path / "freeze.txt").differs == []
    assert difference(tmp_path / "a", tmp_path / "freeze.txt").differs == ["packages"]


def test_json_against_yaml(tmp_path):
    ours = {"model": {"eps": 1e-5, "sizes": [1, 2], "layers": [{"act": "gelu"}]}, "bias": 1}
    theirs = "model:\n  eps: 1e-5\n  sizes: [1, 3]\n  layers:\n  - act: relu\nbias: true\nx: null"
    assert changes(between(tmp_path, a_json=json.dumps(ours), b_yaml=theirs).settings) == [
        ("bias", "differs", 1, True),
        ("model.layers.0.act", "differs", "gelu", "relu"),
        ("model.sizes", "differs", "[1, 2]", "[1, 3]"),
        ("x", "missing", None, None),
    ]


def test_numbers_in_a_list_may_be_spelled_otherwise(tmp_path):
    assert between(tmp_path, a_yaml="a: [1, [2e0]]", b_yaml="a: [1.0, [2]]").differs == []


def test_credentials_are_not_shown(tmp_path):
    found = between(
        tmp_path,
        a_yaml="hub: {token: abc, url: 'https://me:pw@a.example'}\npad_token: x",
        b_yaml="hub: {token: xyz, url: 'https://b.example'}\npad_token: z",
    )
    assert [one.target for one in found.settings.changes] == ["***", "https://***@a.example", "x"]


@pytest.mark.parametrize(
    "listed",
    [
        "torch==2.5.1\nml_dtypes==0.5.0  # narrow\nSix==1.16.0\n",
        "Package   Version\n--------- -------\nml-dtypes 0.5.0\nsix  1.16.0\ntorch  2.5.1\n",
        "# Name   Version  Build\nml_dtypes  0.5.0  pypi_0\nsix 1.16.0 py_0\ntorch 2.5.1 cpu\n",
        "ml_dtypes=0.5.0=pypi_0\nsix=1.16.0=py_0\ntorch=2.5.1=cpu\n",
    ],
    ids=["pip freeze", "pip list", "conda list", "conda export"],
)
def test_lists_of_packages(tmp_path, listed):
    found = between(tmp_path, a_txt=listed, b_txt="ml-dtypes==0.5.0\ntorch==2.1.0\nrich>=13\n")
    assert changes(found.packages) == [
        ("torch", "differs", "2.5.1", "2.1.0"),
        ("rich", "missing", None, ">=13"),
        ("six", "extra", "1.16.0", None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"a": 1,\n', "line 2"), ("[1]", "no `name: value`"), ("[" * 10**5, "nested too deeply")],
    ids=["cut", "list", "deep"],
)
def test_a_damaged_configuration(tmp_path, text, cause):
    with pytest.raises(mi.FormatError, match=f"a.json cannot be read: .*{cause}"):
        between(tmp_path, a_json=text, b_json="{}")
