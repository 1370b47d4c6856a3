"""No link that another user made leads out of the base folder. The owner's links are followed."""

import itertools
import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.accuracy.diff import sides
from mindinsight.core import files, symlinks, workers
from mindinsight.debugger import DumpAnalyzer
from mindinsight.store.discovery import Discovery
from tests.support import readers
from tests.support.dumps import step_folder, write_dump
from tests.support.events import MINDSPORE, write_run
from tests.support.other_user import foreign_link, needs_other_user
from tests.support.samples import STORED, TEXTS, write, write_samples

pytestmark = needs_other_user

REFUSAL = "another user's link leads out of the base folder"
CONFIG = {"run": "a", "file": "config.json"}
SEARCHING_READERS = ("runs", "profiles", "dump", "gradients", "explanations")


@pytest.fixture
def base(tmp_path):
    """`base/public/file` and `private/file` each hold the name of their folder."""
    write(tmp_path / "base/public/file", "public")
    write(tmp_path / "private/file", "private")
    symlinks.confine(tmp_path / "base")
    return tmp_path / "base"


def content(path):
    with files.opened(path) as file:
        return file.read().decode()


def replace_with_link(path, outside):
    """Move a file or folder out of the base, and leave another user's link to it."""
    path.rename(outside)
    foreign_link(path, outside)


@pytest.mark.parametrize(
    ("own_links", "foreign_links", "path", "expected"),
    [
        ({"a": "../private/file"}, {}, "a", "private"),
        ({"a": "b", "b": "../private"}, {}, "a/file", "private"),
        ({}, {"a": "public/file"}, "a", "public"),
        ({}, {"deep/a": "../../base/public"}, "deep/a/file", "public"),
        ({"a": "../private"}, {"../private/latest": "file"}, "a/latest", "private"),
        ({"public/a": "../../private"}, {"b": "public"}, "b/a/file", "private"),
        ({}, {"a": "../private/file"}, "a", None),
        ({}, {"a": "{parent}/private"}, "a/file", None),
        ({}, {"a": "b", "b": "../private/file"}, "a", None),
        ({"a": "b/file"}, {"b": "../private"}, "a", None),
        ({"b": "../private"}, {"a": "b/file"}, "a", None),
        ({"a": "../drop/b"}, {"../drop/b": "../private/file"}, "a", None),
        ({"../home/b": "../private"}, {"a": "../home"}, "a/b/file", None),
        ({}, {"x/y/a": "../.."}, "x/y/a/../private/file", None),
    ],
)
def test_chains_of_links(base, own_links, foreign_links, path, expected):
    for name, target in own_links.items():
        (base / name).parent.mkdir(exist_ok=True)
        (base / name).symlink_to(target)
    for name, target in foreign_links.items():
        foreign_link(base / name, target.format(parent=base.parent))
    if expected:
        assert content(base / path) == expected
    else:
        assert (base / path).read_text() == "private"
        with pytest.raises(PermissionError, match=REFUSAL):
            content(base / path)


def test_the_links_of_an_owner_who_is_not_root(base, monkeypatch):
    link = foreign_link(base / "a", "../private/file")
    monkeypatch.setattr(os, "geteuid", lambda: link.lstat().st_uid)
    symlinks.confine(base)
    assert content(link) == "private"


def test_the_base_itself_is_replaced(base):
    shutil.rmtree(base)
    foreign_link(base, "private")
    with pytest.raises(PermissionError, match=REFUSAL):
        content(base / "file")


def test_a_loop_of_links(base):
    with pytest.raises(OSError, match="Too many levels"):
        content(foreign_link(base / "a", "a"))


def test_a_folder_that_is_swapped_for_a_link_again_and_again(base):
    link, is_done = foreign_link(base / "link", "../private"), threading.Event()

    def swap():
        while not is_done.is_set():
            for source in (base / "public", link):
                source.rename(base / "swapped")
                (base / "swapped").rename(source)

    (swapper := threading.Thread(target=swap)).start()
    seen = []
    try:
        while len(seen) < 200:
            with suppress(OSError):
                seen.append(content(base / "swapped/file"))
    finally:
        is_done.set()
        swapper.join()
    assert set(seen) == {"public"}


def test_a_file_that_the_user_names_may_be_any_link(tmp_path):
    model = write(tmp_path / "blobs/1", TEXTS["graph/text/graph.pbtxt"])
    link = foreign_link(tmp_path / "snapshots/graph.pbtxt", model)
    assert mi.open_graph(link).op_types["Relu"] == 1


def test_a_worker_process_has_the_policy(base, monkeypatch):
    monkeypatch.setattr(workers, "_may_be_copied", lambda: False)
    paths = [base / "public/file", foreign_link(base / "a", "../private/file")]
    assert dict(workers.mapped(files.is_file, paths)) == {0: True, 1: False}


def test_a_search_reports_each_refused_link_and_loads_the_rest(tmp_path):
    base = tmp_path / "base"
    write_run(base / "real", loss=1)
    event_file = MINDSPORE.write(tmp_path / "private", [(1, 1.0)])
    (base / "mine").symlink_to(event_file.parent)
    foreign_link(base / "alias", "real")
    foreign_link(base / "real/python", event_file)  # We never read a file of this name.
    refused = [
        foreign_link(base / "a-folder", event_file.parent),
        foreign_link(base / "real" / event_file.name, event_file),
        foreign_link(base / "real/graph.pbtxt", event_file),
        foreign_link(base / "real/trace.json", event_file),
    ]
    experiment = mi.open(base)
    assert list(experiment.runs) == ["mine", "real"]
    assert sorted(problem.file for problem in experiment.diagnostics) == sorted(map(str, refused))
    assert all(REFUSAL in problem.message for problem in experiment.diagnostics)


def outcome(sample):
    try:
        return repr(readers.read(sample))
    except mi.MindInsightError as error:
        return str(error)


def outcome_with_link(sample, part, folder, is_late, is_emptied):
    """Read a copy of a sample, one part of which is another user's link to a place outside."""
    shutil.rmtree(folder, ignore_errors=True)
    copy = shutil.copytree(sample, folder / sample.parent.name / sample.name)
    outside, search = folder / "outside", Discovery.search

    def make_link():
        replace_with_link(copy / part, outside)
        for path in filter(Path.is_file, [outside, *outside.rglob("*")] if is_emptied else []):
            path.write_bytes(bytes(path.stat().st_size))

    def search_and_link(discovery):
        result = search(discovery)
        make_link()
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MINDINSIGHT_WORKSPACE", str(folder / "workspace"))
        if is_late:
            patch.setattr(Discovery, "search", search_and_link)
        else:
            make_link()
        return outcome(copy)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("samples"))


@pytest.mark.parametrize(
    ("reader", "is_late"),
    [*itertools.product(SEARCHING_READERS, [False, True]), ("shaders", False)],
)
def test_no_result_depends_on_what_is_behind_a_refused_link(samples, tmp_path, reader, is_late):
    outcomes = []
    for sample in (sample for sample in samples if sample.parent.name == reader):
        for path in sample.rglob("*"):
            case = (sample, path.relative_to(sample), tmp_path / "case", is_late)
            outcomes.append(outcome_with_link(*case, is_emptied=False))
            assert outcomes[-1] == outcome_with_link(*case, is_emptied=True), path
    assert outcomes


@pytest.mark.parametrize(
    "name",
    ["dump/ptdbg/dump.pkl", "profiles/trace/trace.json", "gradients/monitor/grad_reduced_0-9.csv"],
)
def test_a_reader_that_finds_nothing_names_the_refused_link(tmp_path, name):
    link = foreign_link(tmp_path / name, write(tmp_path / "private", TEXTS[name]))
    assert f"{REFUSAL} ({link})" in outcome(link.parent)


def test_another_users_link_is_no_seed_of_the_run_beside_it(tmp_path):
    for folder in ("runs/seed1", "runs/seed2", "private"):
        write_run(tmp_path / folder, loss=1)
    foreign_link(tmp_path / "runs/seed3", tmp_path / "private")
    golden = sides.side_at(tmp_path / "runs/seed1", None, None, None)
    assert [seed.name for seed in sides.seeds_at(golden, None)] == ["seed2"]


def test_a_dump_says_which_step_is_refused_and_lists_no_private_names(tmp_path):
    write_dump(tmp_path / "dump", {"Add.add": np.ones(2)})
    write(tmp_path / "private/hidden-name", "")
    foreign_link(step_folder(tmp_path / "dump").with_name("1"), tmp_path / "private")
    (problem,) = DumpAnalyzer(tmp_path / "dump").diagnostics
    assert REFUSAL in problem.message
    assert "hidden-name" not in str(problem)


@pytest.mark.parametrize(
    ("name", "method", "route", "arguments"),
    [
        ("graph/text/graph.pbtxt", "POST", "/api/graph/picture", {"graph": {"run": "a"}}),
        ("profiles/trace/trace.json", "GET", "/api/profile/summary", {"name": "a/trace.json"}),
        ("side/json/config.json", "POST", "/api/diff", {"target": CONFIG, "golden": CONFIG}),
    ],
)
@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_server_whose_run_is_swapped_for_a_link(
    tmp_path, client_for, name, method, route, arguments, is_swapped
):
    write_run(run := tmp_path / "base/a", loss=1)
    write(run / Path(name).name, TEXTS[name])
    client = client_for(tmp_path / "base")
    client.get("/api/profiles")
    if is_swapped:
        replace_with_link(run, tmp_path / "private")
    sent = {"query_string" if method == "GET" else "json": arguments}
    answer = client.open(route, method=method, **sent)
    assert (answer.status_code != 200, REFUSAL in answer.text) == (is_swapped, is_swapped)


def test_an_image_of_an_explanation_whose_run_is_swapped_for_a_link(tmp_path):
    run = shutil.copytree(STORED / "explanations-version-1", tmp_path / "base/a")
    image = str(next(run.rglob("0.jpg")).relative_to(run))
    log = mi.open(tmp_path / "base").runs["a"].explanations()
    assert log.picture(image).media_type == "image/jpeg"
    replace_with_link(run, tmp_path / "private")
    with pytest.raises(mi.MindInsightError, match=REFUSAL):
        log.picture(image)
