import shutil

import pytest

import mindinsight as mi
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.explainer.logs.index import LogIndex
from mindinsight.explainer.logs.library import Logs
from mindinsight.formats import explanation_log
from mindinsight.model.explanation import Prediction, Sample
from mindinsight.store.store import unloaded_store
from tests.server.test_routes import ask
from tests.support.explanation_logs import write_many
from tests.support.processes import ROOT, run
from tests.support.xai import LOG

STORED = ROOT / "tests/formats/stored"


@pytest.fixture
def folder(tmp_path):
    """Five samples, as `tests/support/xai.py` has them."""
    return shutil.copytree(STORED / "explanations-xai", tmp_path / "xai")


def opened(folder):
    return mi.open(folder).runs["."].explanations()


def test_a_log_of_mindspore_xai(folder):
    log = opened(folder)
    overview, [first] = log.overview, log.samples([0])
    assert (overview.sample_count, overview.is_finished, overview.diagnostics) == (5, None, [])
    assert first.predictions == [Prediction(0, True, True, 0.875, 0)]
    assert log.picture(first.maps[0].image).media_type == "image/jpeg"
    assert first.counterfactuals[0].layers[1].boxes == [[0, 2, 2, 2], [2, 4, 2, 2]]
    assert overview.scores[0].by_label == [0.5, 0.875, 0.75, None]
    cells = {(cell.true, cell.predicted): cell.count for cell in overview.confusion}
    assert cells == {(0, 0): 2, (1, 1): 1, (1, 2): 1, (2, 1): 1, (2, -1): 1}


def test_our_version_1():
    log = opened(STORED / "explanations-version-1")
    [sample] = log.samples([0])
    assert (log.overview.is_finished, log.overview.diagnostics) == (True, [])
    assert [one.goal for one in sample.counterfactuals] == ["keep", "remove"]
    assert sample.maps[0].completeness_error < 0.2
    assert list(log.ranking()) == ["IntegratedGradients", "Random"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, [0, 1, 2, 3, 4]),
        ({"label": "dog"}, [1, 2, 4]),
        ({"label": "dog", "outcomes": ["TP"]}, [4]),
        ({"label": 1, "outcomes": ["FP"]}, [2]),
        ({"label": "dog", "outcomes": ["FN", "TN"]}, [0, 1, 3]),
        ({"label": "fish", "outcomes": ["TN"], "order": "confidence"}, [3, 4, 2, 1, 0]),
        ({"outcomes": ["FN"]}, [1, 2, 3]),
        ({"label": "bird", "order": "confidence", "descending": True}, [1, 2, 3]),
        ({"order": "uncertainty", "descending": True}, [4, 3, 2, 1, 0]),
        ({"confusion": (2, -1)}, [3]),
        ({"with_counterfactuals": True}, [0]),
    ],
)
def test_filters_and_orders(query, expected):
    assert opened(STORED / "explanations-xai").select(**query) == expected


def test_wrong_questions(folder):
    with pytest.raises(NotFoundError, match="Did you mean 'bird'"):
        opened(folder).select("brid")
    with pytest.raises(InvalidValueError, match="Choose the label"):
        opened(folder).select(outcomes=["TN"])


def test_a_log_is_followed_from_any_cut(folder):
    content, whole = (folder / LOG).read_bytes(), LogIndex(folder / LOG).extended()
    index = LogIndex(folder / LOG)
    for size in [*range(0, len(content), 7), len(content)]:
        (folder / LOG).write_bytes(content[:size])
        index = index.extended()
        assert index.diagnostics == []
    assert (index.offsets, index.scores) == (whole.offsets, whole.scores)
    (folder / LOG).write_bytes(write_many(folder / "other", 30, 3).read_bytes())
    assert (len(index.extended().offsets), index.extended().scores) == (30, {})


def test_a_server_sees_new_samples(folder):
    store, logs = unloaded_store(folder), Logs()
    store.load()
    assert logs.open(store.run(".")).overview.sample_count == 5
    with open(folder / LOG, "ab") as file:
        file.write(explanation_log.sample_record(Sample(5, None, [Prediction(3, True, True, 1)])))
    revision = store.revision
    store.search(), store.load()
    assert (store.revision > revision, logs.open(store.run(".")).select("fish")) == (True, [5])


def test_damage_is_reported_and_the_rest_loads(folder):
    content = bytearray((folder / LOG).read_bytes())
    content[30] ^= 1  # In the header, which has the names.
    content += explanation_log.sample_record(Sample(9, None, [Prediction(-4, True, True, 1)]))
    (folder / LOG).write_bytes(content)
    overview = opened(folder).overview
    assert (overview.sample_count, overview.methods) == (5, ["Gradient"])
    assert [one.name for one in overview.labels] == ["#0", "#1", "#2"]
    first, second = overview.diagnostics
    assert (first.offset, "checksum" in first.message) == (0, True)
    assert "the label -4, which is no class" in second.message
    (folder / LOG).write_text("Not a log at all.")
    result = run("explain", folder)
    assert (result.returncode, LOG in result.stderr) == (2, True)


def test_only_pictures_within_the_folder_are_read(folder):
    secret = shutil.copy(next(folder.rglob("0.jpg")), folder.parent / "secret.jpg")
    (folder / "link.jpg").symlink_to(secret)
    for path in ("../secret.jpg", str(secret), "link.jpg", "..\\secret.jpg", "a\0"):
        with pytest.raises(InvalidValueError, match="is outside"):
            opened(folder).picture(path)
    with pytest.raises(FormatError, match="is no JPEG"):
        opened(folder).picture(LOG)


def test_routes(tmp_path, client_for):
    write_many(tmp_path / "many", 500, classes=5)
    client = client_for(tmp_path)
    assert [one["run"] for one in ask(client, "/api/explanations")["logs"]] == ["many"]
    overview = ask(client, "/api/explanation", run="many")
    assert {"true": 4, "predicted": 0, "count": 10} in overview["confusion"]
    page = ask(client, "/api/explanation/samples", run="many", true=4, predicted=0, skip=8)
    assert (page["count"], [one["id"] for one in page["samples"]]) == (10, [440, 490])
    query = {"run": "many", "path": page["samples"][0]["image"]}
    assert client.get("/api/explanation/picture", query_string=query).mimetype == "image/jpeg"
