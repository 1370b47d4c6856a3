"""No message quotes a file that is not what its name claims. It may be somebody's private file."""

import gzip
import io
import itertools
import pickle
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
import yaml

import mindinsight as mi
from mindinsight.converter.checking.examples import read_arrays
from mindinsight.formats import text_logs, yaml_document
from mindinsight.formats.plain_pickle import read_plain
from mindinsight.formats.trial_record import read_trial
from tests.support import readers
from tests.support.samples import STORED, TEXTS, write, write_samples

SECRET = "qzxj"
LINE = f"{SECRET}{SECRET}"


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


def npy(header):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode()


def damaged_database(folder):
    with closing(sqlite3.connect(folder / "private.db")) as database:
        database.execute(f"CREATE TABLE {SECRET} (a)")
    return (folder / "private.db").read_bytes().replace(b"CREATE TABLE", b"CREATE ELBAT")


PRIVATE_TEXTS = [
    f"{LINE}:$6${LINE}:19000:0:99999:7\n",
    f"-----BEGIN {LINE} KEY-----\n{LINE}\n",
    f"[{LINE}]\n{LINE} = {LINE}\n",
    f"{LINE} {LINE} {LINE} {LINE}\n0 0 {LINE} {LINE}\nGetNext {LINE} {LINE}\n",
    f"{LINE};{LINE};{LINE};{LINE}\n",
    f"Name,op_type,Op Name,step_num,step,API Name,Status,total_time\n{f'{LINE},' * 8}\n",
    f"c{LINE}\n{LINE}\n",
    f"I{LINE}\n",
    f"\n{LINE} {LINE}\n" * 40,
    f"a: *{LINE}\n",
    f"a: !{LINE}!b c\n",
    f'node {{\n name: {LINE} {LINE}: "{LINE}',
    f'{{"{LINE}": {LINE}',
    f'["Torch_log_0_forward_{LINE}\n{LINE}\n',
]
# These are a valid hparams.yaml.
PRIVATE_SETTINGS = [f"{LINE}: {LINE}\n{LINE}: 2\n", f'{{"{LINE}": "{LINE}", "version": "{LINE}"}}']
PRIVATE_BYTES = [
    gzip.compress(PRIVATE_TEXTS[0].encode()),
    npy(f"{{{LINE}}}\n"),
    npy(f"{{'{LINE}': 1}}\n"),
    f"\x80\x02I{LINE}\nsegment_type".encode("latin-1"),
    pickle.dumps({LINE: "segment_type"}),
    zipped(f"{LINE}/data.pkl", f"I{LINE}\n"),
    zipped(f"{LINE}/data.pkl", f"c{LINE}\n{LINE}\n"),
]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("samples"))


def outcome(sample):
    """All that a reader gives, its diagnostics included, or else its error."""
    try:
        result = readers.read(sample)
        # Nearly any text is valid as settings or packages, so of a side only the messages count.
        return repr(result[-1] if sample.parent.name == "side" else result)
    except mi.MindInsightError as error:
        return str(error)


@pytest.mark.parametrize("reader", readers.READERS)
def test_each_file_of_each_reader(samples, tmp_path, workspace, reader):
    contents = [*PRIVATE_TEXTS, *PRIVATE_BYTES, damaged_database(tmp_path)]
    quotations, numbers = [], itertools.count()
    own_samples = [sample for sample in samples if sample.parent.name == reader]
    assert own_samples
    for sample in own_samples:
        settings = [] if sample.name == "lightning" else PRIVATE_SETTINGS
        files = [path.relative_to(sample) for path in sample.rglob("*") if path.is_file()]
        for file, content in itertools.product(files, [*contents, *settings]):
            copy = shutil.copytree(sample, tmp_path / str(next(numbers)) / reader / sample.name)
            write(copy / file, content)
            if SECRET in (result := outcome(copy)):
                quotations.append((str(file), content, result))
    assert not quotations, "\n".join(map(str, quotations))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("graph/text/graph.pbtxt", f"node {{\n name: {LINE} }}", "(2:8: a string was expected)"),
        ("side/yaml/config.yaml", f"a: 1\nb: *{LINE}", "YAML in line 2 (found undefined alias)"),
        ("mapping/plain/mapping.yaml", f"names: {{}}\n{LINE}: 1", "the key in line 2 is none of"),
        ("dump/ptdbg/dump.pkl", TEXTS["dump/ptdbg/dump.pkl"] + LINE, "no tensor. It is line 3."),
        (
            "profiles/queues/dataset_iterator_profiling_0.txt",
            f"0 0 1 2.5 9\n0 0 1 {LINE}",
            "line 2: one of its values is not valid",
        ),
    ],
)
def test_the_place_and_the_cause_are_still_named(tmp_path, name, content, message):
    assert message in outcome(write(tmp_path / name, content).parent)


def test_a_value_that_an_enum_lacks():
    record = (STORED / "trial-version-1/mindoptimizer.json").read_bytes()
    with pytest.raises(mi.FormatError, match=r"\(a value is not allowed - at `\$.study.goal`\)"):
        read_trial(record.replace(b'"goal": "', f'"goal": "{LINE}'.encode()))


@pytest.mark.parametrize("text", [f"a: *{LINE}", f"a: !{LINE}!b c"])
def test_yaml_without_libyaml(monkeypatch, text):
    monkeypatch.setattr(yaml_document, "_Loader", yaml.SafeLoader)
    with pytest.raises(mi.FormatError, match=r"in line 1 \(it has unexpected text\)$"):
        yaml_document.read_yaml(text.encode())


@pytest.mark.parametrize(
    ("read", "content"),
    [
        (read_plain, f"c{LINE}\n{LINE}\n"),
        (read_arrays, zipped("a.npy", npy(f"{{'{LINE}': 1}}\n"))),
        (lambda path: text_logs.by_pattern(path, "(.+)"), LINE),
    ],
    ids=["pickle", "npz", "log"],
)
def test_readers_that_no_sample_reaches_with_such_a_file(tmp_path, read, content):
    with pytest.raises(mi.MindInsightError) as failure:
        read(write(tmp_path / "file", content))
    assert SECRET not in str(failure.value)
