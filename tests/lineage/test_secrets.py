"""Credentials are masked when they are recorded, and again wherever they would be shown."""

import inspect
import json
import shlex

import pytest
from click.testing import CliRunner
from mindspore.train import lineage_pb2

import mindinsight as mi
from mindinsight.cli import main
from mindinsight.core.secrets import masked, masked_text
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
api_key_2 api_key_prod private_key my_service_token pwd pw auth basic_auth bearer pat token_value
hf_tokens tokens.hf enc_key ak sk obs_sk pass webhook_url
"""
PLAIN_NAMES = """
max_new_tokens eos_token bos_token pad_token_id image_token decoder_start_token tokenizer
tokenizer_name token_type_ids additional_special_tokens sort_key text_key key metric_key keyword
monkey forward_pass bypass author password_file token_path api_key_env secret_encoder.act
response_token num_tokens tokens past_key_value file_pat lang_sk task peak auth_mode keys.user
令牌数
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_a_secret_is_known_by_its_name(name):
    assert masked({name: "hush", "list": {name: ["hush"]}}) == {
        name: "***",
        "list": {name: ["***"]},
    }
    assert masked([f"--{name.replace('/', '.')}", "hush", "--next"])[1:] == ["***", "--next"]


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
        ("sh -c 'train --token hush'", "sh -c 'train --token ***'"),
        ("--opts A.LR 1 WANDB.API_KEY hush B.C d", "--opts A.LR 1 WANDB.API_KEY *** B.C d"),
        ("--opts HF_TOKEN hush DATA.SORT_KEY id", "--opts HF_TOKEN *** DATA.SORT_KEY id"),
        ("--gpus 1 DB.PASSWORD hush", "--gpus 1 DB.PASSWORD ***"),
        ("--pass hush a.csv --key hu5hHU5Hhu5h b.csv", "--pass *** a.csv --key *** b.csv"),
        (
            "--user bob:hush -u bob:hu:sh --user=bob:hush",
            "--user bob:*** -u bob:*** --user=bob:***",
        ),
        ("--api-keys hush1 hush2 --api-key hush a.csv", "--api-keys *** *** --api-key *** a.csv"),
        ("--password=hush a.csv --ak hush --sk=hush", "--password=*** a.csv --ak *** --sk=***"),
        ("--key label --pass 2 --pat 10 --pw 0.5 --pwd /data --user 1000:1000 -u a.py", None),
        ("-e HF_TOKEN image --read secrets.yaml out --target attn.key attn.value", None),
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


@pytest.mark.parametrize(
    ("name", "secret", "setting"),
    [
        ("pwd", "hush", "/home/me/project"),
        ("pwd", 123456, "C:\\work"),
        ("pw", "123456", 0.5),
        ("pat", "hush", 10),
        ("pat", "hush", "*.json"),
        ("auth", "bob:hush", "oauth2"),
        ("key", "hu5hHU5Hhu5h", "input_ids"),
        ("key", "hu5hHU5Hhu5h", "resnet50v2"),
        ("response_token", COMMIT, "### Response"),
        ("turn_token", "hush", "### Response"),
        ("user_token", "hush\n", "<|user|>"),
        ("user_tokens", "12345678", "512"),
        ("tokens.user", "hush", "USER:"),
        ("令牌", "hush", "</s>"),
        ("label2id.B-secret", 123456, 29),
        ("密码", "hush", None),
        ("数据库密钥", "hush", ""),
    ],
)
def test_an_ambiguous_name_is_judged_by_its_value(name, secret, setting):
    assert (masked(secret, name), masked(setting, name)) == ("***", setting)


@pytest.mark.parametrize(
    "template",
    [
        "Server=x;Uid=u;Pwd=%s;",
        "Server=x;Password=%s;User Id=u",
        "Driver={SQL};PWD={%s};",
        '[{"name":"HF_TOKEN","value":"%s"}]',
        "- name: HF_TOKEN\n  value: %s\n- name: LR\n  value: 1",
        "password=%s lr=1",
        "Namespace(api_key='%s', hub_token=None)",
        "https://open.feishu.cn/open-apis/bot/v2/hook/%s",
        "https://oapi.dingtalk.com/robot/send?access_token=%s&timestamp=1",
        "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=%s",
    ],
)
def test_a_secret_within_a_value(template):
    assert masked(template % "hu-sh") == template % "***"


def test_a_password_is_masked_whole():
    given = ["postgresql://u:ab/c?d@db/x", "redis://u:a/b@c@db/0", "password=two words"]
    assert masked(given) == ["postgresql://***@db/x", "redis://***@db/0", "password=***"]
    urls = ["https://a.example:8080/model@main", "git+https://a.example/b@v1", "file://C:/a@b"]
    assert masked(urls) == urls


def test_a_value_is_named_by_its_neighbour():
    variables = [{"name": "HF_TOKEN", "value": "hush"}, {"name": "LR", "value": "1"}]
    assert masked(variables) == [{"name": "HF_TOKEN", "value": "***"}, variables[1]]


def test_real_configs_have_no_false_positives(tmp_path):
    import lightning
    import transformers

    trainer = inspect.signature(lightning.Trainer).parameters.values()
    configs = [
        transformers.Seq2SeqTrainingArguments(tmp_path, use_cpu=True).to_dict(),
        transformers.GenerationConfig(max_new_tokens=8, eos_token_id=[1, 2]).to_dict(),
        transformers.WhisperConfig().to_dict(),
        transformers.LlavaConfig().to_dict(),
        transformers.ByT5Tokenizer().special_tokens_map,
        {parameter.name: str(parameter.default) for parameter in trainer},
    ]
    del configs[0]["hub_token"]
    assert [masked(config) for config in configs] == configs
    texts = [json.dumps(config, indent=2) for config in configs] + list(map(str, configs))
    assert [masked_text(text) for text in texts] == texts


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
