"""Source lines in dumps and graphs hold no credential, and no code of a private file."""

import json
import runpy
import stat

import pytest
import torch

import mindinsight as mi
from mindinsight.core.copies import may_quote
from mindinsight.core.secrets import masked_source
from mindinsight.formats.dumps.own import calls_path, source_path
from mindinsight.formats.graphs import anf
from mindinsight.formats.wire import message

SECRET = "hsuh"[::-1]  # The dumps hold a copy of this file too.
LINE = 'unpublished = torch.relu(x); password = "%s"'
SOURCE = f"""import torch
class Net(torch.nn.Module):
    def forward(self, x):
        {LINE % SECRET}
        return unpublished
"""


def record(tmp_path, mode):
    (source := tmp_path / "net.py").write_text(SOURCE)
    source.chmod(mode)
    network = runpy.run_path(str(source))["Net"]()
    with mi.capture(network, tmp_path / "runs/dump"):
        network(torch.ones(1))
    with mi.SummaryWriter(tmp_path / "runs/graph") as writer:
        writer.add_graph(network, torch.ones(1))
    return source


def shown_code(client, source):
    """Line 4, as the list of calls quotes it and as the source view shows it."""
    client.post("/api/dump/open", json={"name": "dump"})
    step = {"name": "dump", "step": 1, "rank": 0}
    quotes = client.get("/api/dump/calls", query_string=step).json["lines"]
    view = client.get("/api/dump/source", query_string={**step, "file": str(source)}).json
    quote = next(line["text"] for line in quotes if line["file"] == str(source))
    return quote, view["texts"][view["numbers"].index(4)].strip(), view["is_whole"]


@pytest.mark.parametrize(("mode", "quote"), [(0o644, f": {LINE % '***'}"), (0o600, "")])
def test_recorded_lines(tmp_path, client_for, mode, quote):
    source = record(tmp_path, mode)
    runs = tmp_path / "runs"
    stored = {path: path.read_bytes() for path in runs.rglob("*") if path.is_file()}
    assert [path for path, content in stored.items() if SECRET.encode() in content] == []
    if mode == 0o600:
        quoting = {path for path, content in stored.items() if b"unpublished =" in content}
        copy = source_path(runs / "dump", str(source))
        assert quoting - {source_path(runs / "dump", __file__)} == {copy}
        assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert mi.open(runs).runs["graph"].graph().node("relu").source[0] == f"{source}:4{quote}"
    assert shown_code(client_for(runs), source) == (LINE % "***", LINE % "***", True)


def test_a_dump_opens_without_its_private_copy(tmp_path, client_for):
    source = record(tmp_path, 0o600)
    source_path(tmp_path / "runs/dump", str(source)).unlink()
    assert shown_code(client_for(tmp_path / "runs"), source) == ("", "", False)


def test_an_older_dump_is_masked_when_shown(tmp_path, client_for):
    source = record(tmp_path, 0o644)
    dump = tmp_path / "runs/dump"
    for path in (calls_path(dump, 1, 0), source_path(dump, str(source))):
        path.write_text(path.read_text().replace("***", SECRET))
    assert json.dumps(LINE % SECRET)[1:-1] in calls_path(dump, 1, 0).read_text()
    assert shown_code(client_for(tmp_path / "runs"), source) == (LINE % "***", LINE % "***", True)


def test_a_compiled_graph(tmp_path):
    (source := tmp_path / "net.py").write_text(SOURCE)
    source.chmod(0o600)
    node = {"id": b"1", "type": b"ReLU", "source": f"In file {source}:4/ {LINE % SECRET}/".encode()}
    model = message("anf.Model")(graphs=[{"nodes": [node]}]).SerializeToString()
    (read_node,) = anf.read_model(model, 10).parts[""]().nodes
    assert read_node.source == (f"{source}:4: {LINE % '***'}",)
    with mi.SummaryRecord(tmp_path / "run") as recorder:
        recorder.add_value("graph", "graph", model)
        recorder.record(1)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "run").iterdir())
    assert (f"{source}:4".encode() in stored, b"unpublished" in stored) == (True, False)


def test_a_private_folder_allows_quotes_only_inside_it(tmp_path):
    (home := tmp_path / "home").mkdir(0o700)
    (source := home / "net.py").touch()
    source.chmod(0o644)
    assert (may_quote(source, home / "runs"), may_quote(source, tmp_path / "runs")) == (True, False)


@pytest.mark.parametrize(
    "template",
    [
        "login(user='bob', token='%s', password=args.password)",
        'API_KEY: Optional[str] = "%s"  # password=%s',
        'os.environ["HF_TOKEN"] = "%s"; key = os.getenv("WANDB_API_KEY", "%s")',
        'parser.add_argument("--password", type=str, default="%s", help="The password")',
        'connect("Uid=u;Pwd=%s;", {"sk": b"%s", "key": "id"})',
        'self.secret = """%s"""; pad_token = "x"; token = tokens[0]',
        'password = "%s',
    ],
)
def test_credentials_in_code(template):
    assert masked_source(template.replace("%s", SECRET)) == template.replace("%s", "***")


def test_a_private_key_keeps_the_line_numbers():
    code = 'PEM = """-----BEGIN PRIVATE KEY-----\nAbCd\n-----END PRIVATE KEY-----"""\nx = 1'
    assert masked_source(code).split("\n") == ['PEM = """***', "", '"""', "x = 1"]
