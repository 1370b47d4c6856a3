"""`mindinsight debug`"""

import json

import numpy as np
import pytest

from tests.cli.test_server_commands import one_error
from tests.support.dumps import write_dump
from tests.support.processes import checked, run


def test_the_text(shared_data):
    text = " ".join(checked("debug", shared_data / "msprobe/planted-nan/bad").stdout.split())
    assert "error non-finite The first NaN is from Torch.sqrt.0.forward in step 0" in text
    assert "input 0 float32" in text


def test_the_documented_json_of_several_dumps(shared_data):
    found = json.loads(checked("debug", shared_data / "msprobe/planted-nan", "--json").stdout)
    assert (found["steps"], found["ranks"]) == ([0], [0])
    assert [(one["rule"], one["name"]) for one in found["findings"]] == [
        ("non-finite", "Torch.sqrt.0.forward")
    ]
    assert [(one["name"], bool(one["first_non_finite"])) for one in found["dumps"]] == [
        ("bad", True),
        ("good", False),
    ]


def test_watchpoints_and_ranges(tmp_path):
    write_dump(
        tmp_path,
        {"Add.a": np.float32([7]), "Add.b": np.float32([9]), "Add.c": np.float32([np.nan])},
    )
    arguments = (
        "debug",
        tmp_path,
        "--watch",
        "tensor_too_large:max_gt=5",
        "--node",
        "b",
        "--node",
        "c",
        "--ranges",
    )
    lines = [line.split() for line in checked(*arguments).stdout.splitlines()]
    assert ["b", "max_gt", "0", "5", "9"] in lines
    assert ["1", "tensor", "not", "judged.", "It", "has", "a", "NaN."] in lines
    [dump] = json.loads(checked(*arguments, "--json").stdout)["dumps"]
    assert [hit["name"] for hit in dump["watchpoints"][0]["hits"]] == ["b"]
    assert [one["name"] for one in dump["ranges"]] == ["c", "b", "a"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "There is no dump in"),
        (("--watch", "tensor_too_large:max_gt"), "--watch takes numbers"),
        (("--offline-debugger-mem-limit", 63), "--offline-debugger-mem-limit"),
    ],
)
def test_bad_input(tmp_path, arguments, message):
    assert message in one_error(run("debug", tmp_path, *arguments), 2)


def test_a_misspelt_node(tmp_path):
    write_dump(tmp_path, {"Add.first": np.ones(1)})
    result = run("debug", tmp_path, "--watch", "tensor_overflow", "--node", "frist")
    assert "Did you mean 'first'?" in one_error(result, 2)


def test_nothing_readable(tmp_path):
    (tmp_path / "dump.json").write_text("{")
    assert "dump.json: " in one_error(run("debug", tmp_path), 2)
