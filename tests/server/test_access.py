"""Who is let in, and what can be reached. Foreign hosts are only names in a header."""

import itertools

import pytest
from marshmallow import fields

import mindinsight as mi
from mindinsight.core.settings import ServerSettings
from tests.server.test_routes import ALL_ROUTES
from tests.support.events import MINDSPORE, TENSORBOARD, tensorboard_record, write_run

REQUESTS = [(route.method, route.path) for route in ALL_ROUTES] + [
    ("GET", "/"),
    ("GET", "/assets/x"),
]


def statuses(client, **options):
    return {client.open(path, method=method, **options).status_code for method, path in REQUESTS}


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example:8080", "127.0.0.1.example"]
)
def test_a_foreign_host_is_turned_away_on_every_route(tmp_path, client_for, host):
    assert statuses(client_for(tmp_path), headers={"Host": host}) == {403}


@pytest.mark.parametrize("host", ["localhost:1234", "127.0.0.1", "[::1]:80", "Proxy.Example:443"])
def test_local_and_allowed_hosts(tmp_path, client_for, host):
    client = client_for(tmp_path, allowed_hosts=("proxy.example",))
    assert client.get("/api/status", headers={"Host": host}).status_code == 200


def test_the_token_guards_every_route(tmp_path, client_for):
    client = client_for(tmp_path, host="0.0.0.0", token="secret")
    assert statuses(client) == statuses(client, query_string={"token": "wrong\u00e9"}) == {401}
    bearer = {"Authorization": "Bearer secret", "Host": "gpu-box.example"}
    assert not statuses(client, headers=bearer) & {401, 403}
    assert "HttpOnly" in client.get("/?token=secret").headers["Set-Cookie"]
    assert client.get("/api/status").status_code == 200


def test_another_address_is_impossible_without_a_token():
    with pytest.raises(ValueError, match="requires a token"):
        ServerSettings("", "", host="0.0.0.0")


def test_other_sites_can_only_link_to_the_page(tmp_path, client_for):
    client, foreign = client_for(tmp_path), {"Sec-Fetch-Site": "cross-site"}
    answers = {path: client.open(path, method=method, headers=foreign) for method, path in REQUESTS}
    assert [path for path, answer in answers.items() if answer.status_code != 403] == ["/"]
    assert (
        client.post("/api/tags", data='{"runs": {}}', content_type="text/plain").status_code == 415
    )


def test_every_answer_has_the_security_headers(tmp_path, client_for):
    client = client_for(tmp_path)
    for method, path in REQUESTS:
        headers = client.open(path, method=method).headers
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "unsafe-eval" not in headers["Content-Security-Policy"]


def test_no_route_reaches_outside_the_base_folder(tmp_path, client_for):
    MINDSPORE.write(tmp_path / "secret", [(1, 1.0)])
    MINDSPORE.write(tmp_path / "base" / "a", [(1, 1.0)])
    client = client_for(tmp_path / "base")
    for name in ("../secret", "./../secret", "a/../../secret", str(tmp_path / "secret")):
        assert client.get("/api/run", query_string={"run": name}).status_code == 404
        old = client.get("/v1/mindinsight/datavisual/plugins", query_string={"train_id": name})
        assert old.json["error_code"] == "50545005"
    assert {client.get(f"/assets/{name}").status_code for name in ("..", "..%2F..%2Fapp.py")} == {
        404
    }


def test_a_path_in_any_argument_of_any_route_shows_nothing(tmp_path, client_for):
    secret = tmp_path / "secret"
    write_run(secret, {"hidden-setting": 1}, loss=1)
    (secret / "notes.py").write_text("hidden-setting = 1")
    write_run(tmp_path / "base" / "a", loss=1)
    paths = ["../secret", "a/../../secret", str(secret), str(secret / "notes.py")]

    def showing(client, names):
        for route, name in itertools.product(ALL_ROUTES, names):
            schema = route.request().fields if route.request else {}
            given = {key: filled(field, name) for key, field in schema.items() if field.required}
            sent = {"query_string" if route.method == "GET" else "json": given}
            answer = client.open(route.path, method=route.method, **sent)
            assert answer.status_code < 500, (route.path, given)
            if b"hidden-setting" in answer.data:
                yield route.path

    assert "/api/run" in showing(client_for(tmp_path), ["secret"])
    assert list(showing(client_for(tmp_path / "base"), paths)) == []


def filled(field, text):
    """A value of the field's type, with this text wherever a text fits."""
    if isinstance(field, fields.List):
        return [filled(field.inner, text)]
    if isinstance(field, fields.Nested):
        parts = field.schema.fields.items()
        return {key: filled(part, text) for key, part in parts if part.required}
    if isinstance(field, fields.Dict):
        return {text: None}
    return text if isinstance(field, fields.String) else 1


def test_a_link_to_a_private_file_is_not_followed(tmp_path, client_for):
    (tmp_path / "private.yaml").write_text("password: hidden")
    write_run(tmp_path / "base" / "a", loss=1)
    (tmp_path / "base" / "a" / "hparams.yaml").symlink_to(tmp_path / "private.yaml")
    client = client_for(tmp_path / "base")
    assert client.get("/api/run?run=a").json["hyperparameters"] == {}
    assert "hparams.yaml" not in client.get("/api/diff/choices?run=a").text
    assert "leads out of the base folder" in mi.open(tmp_path / "base").diagnostics[0].message


def test_a_picture_that_is_a_script_is_not_served_as_one(tmp_path, client_for):
    image = {"encoded_image_string": b"<svg xmlns='http://www.w3.org/2000/svg'><script/></svg>"}
    TENSORBOARD.path(tmp_path).write_bytes(tensorboard_record(tag="i", image=image))
    answer = client_for(tmp_path).get("/api/image?run=.&tag=i&position=0")
    assert answer.mimetype == "application/octet-stream"


def test_a_prefix(tmp_path, client_for):
    client = client_for(tmp_path, url_path_prefix="/tb/0")
    expected = {
        "/tb/0": 200,
        "/tb/0/": 200,
        "/tb/0/api/status": 200,
        "/api/status": 404,
        "/tb/01": 404,
        "/": 302,
    }
    assert {path: client.get(path).status_code for path in expected} == expected
