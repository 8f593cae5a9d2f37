import base64
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest

from tests.support.processes import serve


class Receiver(BaseHTTPRequestHandler):
    """Answers each request with the next of the server's `statuses`, or else with 204."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.server.received.put((self.path, dict(self.headers), body))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.statuses, server.received = [], queue.Queue()
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def guarded(tmp_path_factory, receiver):
    """A service with keys for the namespaces `red` and `blue`, webhooks, and low limits."""
    keys = {name: f"the-secret-key-of-{name}" for name in ("red", "blue")}
    secret = "whsec_" + base64.b64encode(b"twenty-four secret bytes").decode()
    settings = {
        "api_keys": ",".join(f"{name}:{key}" for name, key in keys.items()),
        "webhook_hosts": receiver.address,
        "webhook_secret": secret,
        "max_upload_bytes": 100_000,
        "max_body_bytes": 10_000,
        "log_level": "debug",
    }
    with serve(tmp_path_factory.mktemp("guarded"), {"NO_PROXY": "*"}, **settings) as service:
        options = {"base_url": service.client.base_url, "timeout": 240, "trust_env": False}
        red, blue = (
            httpx.Client(headers={"Authorization": f"Bearer {key}"}, **options)
            for key in keys.values()
        )
        with red, blue:
            yield SimpleNamespace(
                service=service, anyone=service.client, red=red, blue=blue, keys=keys, secret=secret
            )
