"""Credentials in logged text are masked when it is recorded, and again when it is read."""

import json
import time

import pytest
import torch.utils.tensorboard

import mindinsight as mi
from mindinsight.core.secrets import masked, masked_source, masked_text
from mindinsight.formats import gradient_records

HUB_TOKEN = "hf_" + "aB" * 17  # Made up.
TABLE = "|param|value|\n|-|-|\n|api_key|%s|\n|lr|0.1|"


@pytest.mark.parametrize(
    "template",
    [
        TABLE,
        "| 3 | `wandb.key` | %s | text |",
        "lr\t0.1\nhf_token\t%s\nseed\t1",
        '{"hub_token": "%s", "eos_token": "</s>", "use_auth_token": true}',
        '{"args":{"api_keys":["%s"],"hf_token":null},"seed":1}',
        '{"credentials": {"user": "%s"}}',
        '{"command": "train --token %s", "seed": 1}',
        "Namespace(lr=0.1, pwd='%s', api_key=None)",
        "['train.py', '--password', '%s', '--lr', '1']",
        "python train.py --api-keys %s --user bob:%s --lr 1",
        "db:\n  password: %s\n  port: 1",
        "lr: 0.1, api_key: %s, host: db password: %s seed: 1",
        "api_keys:\n  - %s\n  - '%s'\nseeds:\n  - first",
        "- **api_key**: %s\n- **lr:** 1",
        "**api_key:** %s<br>lr=1",
        "curl -H 'Authorization: Basic %s' https://a.example",
        "学习率：0.1，密码：%s，种子：1",  # noqa: RUF001
    ],
)
def test_configs_as_text(template):
    shown = template.replace("%s", "***")
    assert masked_text(template.replace("%s", "hush")) == shown
    assert masked_text(shown) == shown


def test_an_ambiguous_name_needs_a_random_value():
    text = f"token: 9fceb02d0ae598e9\nthe secret: 9fceb02d0ae598e9, or {HUB_TOKEN}."
    assert masked_text(text) == "token: ***\nthe secret: ***, or ***."


@pytest.mark.parametrize(
    "text",
    [
        "token: hello",
        "the secret: love",
        "the secret value: patience",
        "Secret: I can't swim.\nPat: Nor can I - it's \"hard\".\nKey: C major\nCookie: a biscuit",
        "Enter your password: then click OK. Bearer instruments. Bearer responsibilities",
        '{"token": "hello", "logprob": -0.1, "sk": "ahoj", "key": "value"}',
        "| token | the |\n| password | strength |\n|---|---|\n| a weak password | short |",
        "api_key = os.environ['KEY']\nself.password = password\ninput('password: ')",
        "def login(password: str, api_key: str = None):",
        "请输入密码：然后点击确定。令牌：你好",  # noqa: RUF001
        'fields = ["password", "email"]',
        gradient_records.layout_text({"secret.weight": (3, 4), "api_key": (1,), "password": ()}),
    ],
)
def test_prose_and_samples_stay(text):
    assert masked_text(text) == text


@pytest.mark.parametrize(
    "unit",
    [
        *("a", " ", "key=", "pwd=", "password=a ", "token-", '"key":"', "api_key|", "secret=["),
        *("://", "://a:", "eyJ", "Bearer ", "-----BEGIN PRIVATE KEY-----.", "?key", "auth=/."),
        *(" --token", " -a '", " -a b", "'", "\\", '"a" ', "key: ", "key:\n- "),
    ],
)
@pytest.mark.parametrize("mask", [masked, masked_text, masked_source])
def test_long_text_takes_no_quadratic_time(mask, unit):
    began = time.process_time()
    mask("# token ://" + unit * (60_000 // len(unit)))
    assert time.process_time() - began < 2


def test_no_recorder_stores_a_secret_in_text(tmp_path):
    with mi.SummaryWriter(tmp_path) as writer:
        writer.add_text("hyperparameters", TABLE % "hush")
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("text", "args", json.dumps({"hub_token": "hush"}))
        record.record(1)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"hush" not in stored
    assert stored.count(b"***") >= 2


def test_text_of_other_writers_is_masked_when_read(tmp_path, client_for):
    from transformers import GPT2Config

    template = GPT2Config(api_key="%s").to_json_string()
    with torch.utils.tensorboard.SummaryWriter(tmp_path / "run") as writer:
        writer.add_text("model_config", template % "hush")
    tag = "model_config/text_summary"
    (entry,) = mi.open(tmp_path).runs["run"].texts(tag)
    (served,) = client_for(tmp_path).get(f"/api/texts?run=run&tag={tag}").json["entries"]
    assert entry.value == served["text"] == template % "***"
