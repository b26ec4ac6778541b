"""An S3 server on loopback, which notes what it is asked for and can be made to fail."""

import logging
import socket
import threading
from pathlib import Path

SECRET, KEY_ID = "dummy-secret-7f3a", "DUMMYKEYID7F3A"


def environment(port, empty_file):
    """Settings with which the credential chain asks nobody, and requests go only to loopback."""
    endpoint = f"http://127.0.0.1:{port}"
    return {
        "AWS_ACCESS_KEY_ID": KEY_ID,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(empty_file),
        "AWS_SHARED_CREDENTIALS_FILE": str(empty_file),
        "BOTO_CONFIG": str(empty_file),
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


class Bucket:
    """`fault` takes a request's path, and can return "drop" or an HTTP status to answer with."""

    url = "s3://team/asz"

    def __init__(self):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.s3.models import s3_backends
        from moto.server import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._app, self._backend = create_backend_app("s3"), s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
        self._backend.reset()
        self._backend.create_bucket("team", "us-east-1")
        self.fetched, self.pages, self.fault = [], 0, lambda path: None
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.port = self._server.port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def _answer(self, request, respond):
        path = request["PATH_INFO"]
        self.pages += "list-type" in request["QUERY_STRING"]
        if path.endswith(".sj"):
            self.fetched.append(path.rpartition("/")[2])
        if not (fault := self.fault(path)):
            return self._app(request, respond)
        if fault == "drop":
            request["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            raise ConnectionError
        respond(fault, [("Content-Type", "application/xml")])
        return [f"<Error><Code>AccessDenied</Code><Message>{KEY_ID} {SECRET}</Message></Error>".encode()]

    def upload(self, root):
        for file in Path(root).rglob("*"):
            if file.is_file():
                self._backend.put_object(
                    "team", f"asz/{file.relative_to(root).as_posix()}", file.read_bytes()
                )

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
