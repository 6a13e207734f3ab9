"""The API server of local-cluster.sh, as its administrator."""

import http.client
import json
import os
import re
import ssl
from pathlib import Path

_config = Path(os.environ["KUBECONFIG"]).read_text()
_port, _token = int(re.search(r"127\.0\.0\.1:(\d+)", _config)[1]), re.search(r'token: "(\w+)"', _config)[1]
_trust = ssl.create_default_context(cafile=Path(os.environ["CLUSTER"], "apiserver.crt"))
_trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # the server signs its own certificate


def send(method, path, body=None):
    connection = http.client.HTTPSConnection("127.0.0.1", _port, context=_trust)
    kind = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
    connection.request(method, path, body and json.dumps(body), {"Authorization": f"Bearer {_token}", "Content-Type": kind})
    response = connection.getresponse()
    if response.status >= 300:
        raise RuntimeError(f"{method} {path}: {response.read().decode()}")
    return response


def call(method, path, body=None):
    return json.load(send(method, path, body))


def watch(path):
    """Yields the objects that are there, and then each one that changes, for ever."""
    while True:
        for line in send("GET", path + "?watch=1"):
            event = json.loads(line)
            if event["type"] in ("ADDED", "MODIFIED"):
                yield event["object"]
