"""Who is let in, and what can be reached. Foreign hosts are only names in a header."""

import pytest

from mindinsight.core.settings import ServerSettings
from tests.server.test_routes import ALL_ROUTES
from tests.support.events import MINDSPORE, TENSORBOARD, tensorboard_record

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


def test_other_sites_cannot_post(tmp_path, client_for):
    client = client_for(tmp_path)
    assert (
        client.post(
            "/api/tags", json={"runs": {}}, headers={"Sec-Fetch-Site": "cross-site"}
        ).status_code
        == 403
    )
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
