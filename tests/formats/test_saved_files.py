"""Each text format gives the same however it was saved. An ambiguous file is told why it is."""

import csv
import io
import json
import re

import pytest

import mindinsight as mi
from tests.support import readers
from tests.support.samples import TEXTS, sample_of, write


def table(separator=",", number=str, heading=str):
    def change(text):
        names, *rows = csv.reader(io.StringIO(text))
        writer = csv.writer(changed := io.StringIO(), delimiter=separator)
        # A step trace's headings hold the names of its collectives, which keep their case.
        writer.writerow(heading(name).replace("ALLREDUCE-OP", "AllReduce-op") for name in names)
        for row in rows:
            writer.writerow(number(c) if re.fullmatch(r"-?[\d.]+", c) else c for c in row)
        return changed.getvalue()

    return change


def grouped(text):
    return f"{json.loads(text):,}"


ANY_TEXT = {
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "blank lines and Ctrl-Z": lambda text: f"\n{text}\n\n\x1a",
}
BY_ENDING = {
    "csv": {
        "a title": lambda text: f"Tuesday, rank 0\n,,\n{text}",
        "other headings": table(heading=lambda name: name.upper().replace("_", " ")),
        "full-width brackets": table(heading=lambda name: name.replace("(", "\uff08")),
        "tabs and grouped digits": table("\t", grouped),
        "quoted decimal commas": table(",", lambda text: text.replace(".", ",")),
        "German": table(";", lambda text: grouped(text).translate(str.maketrans(".,", ",."))),
    },
    "json": {"indented": lambda text: json.dumps(json.loads(text), indent="\t")},
}
AMBIGUOUS = {
    ("step_trace_raw_0_detail_time.csv", way) for way in ("German", "tabs and grouped digits")
}
CASES = [
    pytest.param(name, change, id=f"{name}, {way}")
    for name in TEXTS
    for way, change in {**ANY_TEXT, **BY_ENDING.get(name.rpartition(".")[2], {})}.items()
    if (name.rpartition("/")[2], way) not in AMBIGUOUS
]


def result(base, name, content):
    write(base / name, content)
    return repr(readers.read(sample_of(base, name))).replace(str(base), "")


@pytest.mark.parametrize(("name", "change"), CASES)
def test_the_result_is_the_same(tmp_path, name, change):
    saved = result(tmp_path / "saved", name, change(TEXTS[name]))
    assert saved == result(tmp_path / "clean", name, TEXTS[name])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "profiles/sums/aicore_intermediate_0_type.csv",
            "op_type;total_time\nMatMul;1.234\n",
            "line 2: 1.234 may have a decimal mark or grouped digits",
        ),
        ("side/yaml/a.yaml", "rate:\xa00.1\nsize: 3\n", "line 2 .*no-break space"),
        ("side/yaml/a.yaml", "size: 3\nrate\uff1a0.1\n", "full-width"),
        ("side/json/a.json", '{\n"a": "é"}'.encode("latin-1"), "line 2 is not UTF-8"),
    ],
)
def test_the_cause_is_named(tmp_path, name, content, cause):
    with pytest.raises(mi.MindInsightError, match=cause):
        result(tmp_path, name, content)
