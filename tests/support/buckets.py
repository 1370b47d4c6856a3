"""A real S3 server on this machine's loopback, which notes each request."""

import logging
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import botocore.session
import s3fs
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

KEY, SECRET = "AKIAONLYFORTHISTEST0", "a-secret-that-must-not-be-shown"


@contextmanager
def s3_server():
    """`failures` is how many of the next requests get an error of the server."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    moto, own = DomainDispatcherApplication(create_backend_app), SimpleNamespace()
    own.requests, own.failures, own.refuses, own.breaks_off = [], 0, False, False

    def application(request, respond):
        parts = ("REQUEST_METHOD", "PATH_INFO", "QUERY_STRING", "HTTP_RANGE")
        own.requests.append(tuple(request.get(part, "") for part in parts))
        if own.refuses:
            respond("403 Forbidden", [])
            return [
                f"<Error><Code>InvalidAccessKeyId</Code><Message>{KEY}</Message></Error>".encode()
            ]
        if own.failures:
            own.failures -= 1
            respond("503 Slow Down", [])
            return [b"<Error><Code>SlowDown</Code></Error>"]
        if own.breaks_off and "HTTP_RANGE" in request:
            respond("206 Partial Content", [("Content-Length", "9"), ("Connection", "close")])
            return [b"half"]
        return moto(request, respond)

    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.port}"
    own.environment = {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    own.client = botocore.session.get_session().create_client(
        "s3", "us-east-1", endpoint_url=url, aws_access_key_id=KEY, aws_secret_access_key=SECRET
    )
    own.client.create_bucket(Bucket="runs")
    own.put = lambda key, content: own.client.put_object(Bucket="runs", Key=key, Body=content)
    try:
        yield own
    finally:
        server.shutdown()
        s3fs.S3FileSystem.clear_instance_cache()  # An instance keeps the endpoint that it found.
