"""Credentials are masked when they are recorded, and again wherever they would be shown."""

import inspect
import json
import shlex
import time

import pytest
from click.testing import CliRunner
from mindspore.train import lineage_pb2

import mindinsight as mi
from mindinsight.cli import main
from mindinsight.core.secrets import masked
from mindinsight.formats import lineage_encoding, mindspore_encoding, shader_capture
from mindinsight.formats.trial_record import Plan, State, Trial, write_trial
from mindinsight.model.goal import Goal
from mindinsight.model.shaders import Manifest
from tests.support.events import frame, write_run

# Made up, and put together here so that no scanner takes them for real ones.
HUB_TOKEN, OPENAI_KEY = "hf_" + "aB" * 17, "sk-" + "proj-" + "x7Y_" * 12
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"

SECRET_NAMES = """
api_key apiKey APIKEY hf_token hfToken HF_TOKEN hftoken token password db_password passwd db_pass
openai_key OPENAI_API_KEY wandb.key wandb/api_key client_secret aws_secret_access_key hub_token
aws_access_key_id use_auth_token X-API-Key headers.Authorization credentials.user api_keys.judge
api_key_2 api_key_prod private_key my_service_token
"""
PLAIN_NAMES = """
max_new_tokens eos_token bos_token pad_token_id image_token decoder_start_token tokenizer
tokenizer_name token_type_ids additional_special_tokens sort_key text_key key metric_key keyword
monkey forward_pass bypass author password_file token_path api_key_env secret_encoder.act
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_a_secret_is_known_by_its_name(name):
    assert masked({name: "hush", "list": {name: ["hush"]}}) == {
        name: "***",
        "list": {name: ["***"]},
    }
    assert masked([f"--{name.replace('/', '.')}", "hush", "next"])[1:] == ["***", "next"]


@pytest.mark.parametrize("name", PLAIN_NAMES.split())
def test_similar_names_are_no_secrets(name):
    for value in ("word", "<|end|>", "128", 128):
        assert masked(value, name) == value


def test_switches_and_counts_stay_but_a_numeric_password_does_not():
    config = {"use_auth_token": True, "hub_token": None, "api_key": "", "max_token": 512}
    assert masked(config) == config
    assert masked({"password": 123456, "judge_key": COMMIT}) == {
        "password": "***",
        "judge_key": "***",
    }


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("--openai_key hush --hfToken hush --rate 1", "--openai_key *** --hfToken *** --rate 1"),
        ("wandb.key=hush +db.secret=hush lr=1", "wandb.key=*** +db.secret=*** lr=1"),
        ("--model_args a=1,token=hush,b=2", "--model_args a=1,token=***,b=2"),
        ("--model_args=a=1,password=hu,sh", "--model_args=a=1,password=***"),
        ("'--password=hu sh' --secret -hush", "--password=*** --secret ***"),
        ("https://a.example/d?token=hush&page=2", "https://a.example/d?token=***&page=2"),
        ("https://a.example/d?X-Amz-Signature=hush", "https://a.example/d?X-Amz-Signature=***"),
        ("--data https://me:hu@sh@a.example/d", "--data https://***@a.example/d"),
        ("""--config '{"api_key": "hu sh"}'""", """--config '{"api_key": "***"}'"""),
        ("-H 'Authorization: Basic hush'", "-H 'Authorization: ***'"),
        ("sh -c 'train --token hush'", """sh -c "train --token '***'" """),
        (f"--login {HUB_TOKEN} judge={OPENAI_KEY}", "--login *** judge=***"),
        ("--max-tokens 5 --pad_token x --tokenizer y --sort-key z token 1", None),
        ("--use-token --rate 1 --max_token 512 --pool_token cls --think_token '<think>'", None),
        (f"--revision {COMMIT} git+ssh://git@a.example/b sk-learn-baseline-with-many-trees", None),
        ("--gen_kwargs max_new_tokens=8,eos_token=</s> --prompt 'The next token: a'", None),
    ],
)
def test_command_lines_as_lists_and_as_text(given, shown):
    arguments, expected = shlex.split(given), shlex.split(shown or given)
    assert masked(arguments) == expected
    assert shlex.split(masked(shlex.join(arguments))) == expected
    assert masked(expected) == expected


@pytest.mark.parametrize("unit", ["a", "key=", "://", "token-", '"key":"', " --token", "eyJ"])
def test_long_text_takes_no_quadratic_time(unit):
    began = time.process_time()
    masked("token " + unit * 20_000)
    assert time.process_time() - began < 2


def test_real_configs_have_no_false_positives(tmp_path):
    import lightning
    import transformers

    trainer = inspect.signature(lightning.Trainer).parameters.values()
    configs = [
        transformers.Seq2SeqTrainingArguments(tmp_path, use_cpu=True).to_dict(),
        transformers.GenerationConfig(max_new_tokens=8, eos_token_id=[1, 2]).to_dict(),
        transformers.WhisperConfig().to_dict(),
        transformers.LlavaConfig().to_dict(),
        {parameter.name: str(parameter.default) for parameter in trainer},
    ]
    del configs[0]["hub_token"]
    assert [masked(config) for config in configs] == configs


def test_no_recorder_stores_a_secret(tmp_path):
    config = {"api_key": "hush", "hub": {"hf_token": "hush"}, "login": HUB_TOKEN, "eos_token": "."}
    message = lineage_pb2.UserDefinedInfo(user_info=[{"map_str": {"password": "hush", "a": "b"}}])
    with mi.SummaryRecord(tmp_path / "record") as record:
        record.add_value("config", "args", config)
        record.add_value("custom_lineage_data", "mapping", {"wandb_key": "hush"})
        record.add_value("custom_lineage_data", "message", message)
        record.record(1)
    with mi.SummaryWriter(tmp_path / "writer") as writer:
        writer.add_hparams(config, {})
    shader_capture.write_manifest(tmp_path, Manifest(1, ["game", "--token", "hush"], []))
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"hush" not in stored
    assert HUB_TOKEN.encode() not in stored
    secrets = ["api_key", "hub.hf_token", "login", "wandb_key", "password"]
    expected = {**dict.fromkeys(secrets, "***"), "eos_token": ".", "a": "b"}
    assert mi.open(tmp_path).runs["record"].hyperparameters == expected


def write_unmasked_run(folder, secret):
    """With a secret in each source, as other tools and our earlier releases stored them."""
    write_run(folder, {"api_key": secret, "name": folder.name}, loss=[2, 1])
    (folder / "hparams.yaml").write_text(f"hub: {{token: {secret}}}")
    config = [("config", "args", json.dumps({"url": f"https://a.example?token={secret}"}))]
    origin = json.dumps({"command": f"python train.py --openai_key {secret}"})
    (folder / "events.summary.1700000000_MS").write_bytes(
        frame(mindspore_encoding.summary(1, 1, config))
        + frame(mindspore_encoding.origin(1, 1, origin))
    )
    lineage = {
        "custom": lineage_encoding.custom({"password": secret}),
        "dataset": lineage_encoding.pipeline({"op_type": "OBS", "secret_key": secret}),
        "train": lineage_encoding.train({"dataset": {"path": f"ftp://me:{secret}@a.example"}}),
    }
    (folder / "events.summary.1700000000_lineage").write_bytes(
        b"".join(frame(lineage_encoding.record(1, *item)) for item in lineage.items())
    )
    trial = Trial(
        study=Plan("study", "random", "loss", Goal.MINIMIZE, 1, 1),
        number=1,
        parameters={"hf_token": secret},
        state=State.FAILED,
        began=1,
        output=f"Namespace(api_key='{secret}')",
    )
    write_trial(folder, trial)


def test_stored_secrets_are_shown_nowhere(tmp_path, client_for):
    runs = tmp_path / "runs"
    write_unmasked_run(runs / "a", "hush1")
    write_unmasked_run(runs / "b", "hush2")
    run, client = mi.open(runs).runs["a"], client_for(runs)
    assert run.hyperparameters == {
        **dict.fromkeys(["api_key", "hub.token", "password", "hf_token"], "***"),
        "url": "https://a.example?token=***",
        "name": "a",
    }
    assert shlex.split(run.origin["command"]) == ["python", "train.py", "--openai_key", "***"]
    responses = [
        client.get("/api/run?run=a"),
        client.get("/api/studies"),
        client.post("/api/table/rows", json={"columns": ["api_key", "origin:command"]}),
        client.post("/api/table/export", json={"columns": ["*"]}),
        client.post("/v1/mindinsight/lineagemgr/lineages"),
        client.get("/v1/mindinsight/datasets/dataset_graph?train_id=./a"),
    ]
    mi.write_report(runs, tmp_path / "report.html")
    write_run(tmp_path / "other", {"name": "c"}, loss=[2, 1])
    shown = [
        *(response.text for response in responses),
        CliRunner().invoke(main, ["runs", str(runs), "--json"]).output,
        CliRunner().invoke(main, ["diff", str(runs / "a"), str(tmp_path / "other")]).output,
    ]
    assert [text for text in shown if "hush" in text or "***" not in text] == []
    assert "hush" not in (tmp_path / "report.html").read_text()
