"""A CA of the test's own, and a certificate from it for `localhost` but not for 127.0.0.1."""

import ssl
import subprocess
from types import SimpleNamespace

import pytest


def issue(folder):
    def make(name, subject, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        command = ["openssl", "req", "-x509", "-days", "2", "-subj", subject, *key, *files]
        subprocess.run([*command, *options], cwd=folder, check=True, capture_output=True)

    make("ca", "/CN=Test CA", "-addext", "keyUsage=critical,keyCertSign")
    make(
        "server",
        "/CN=localhost",
        *("-CA", "ca.pem", "-CAkey", "ca.key"),
        *("-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"),
    )
    ca, certificate, key = (folder / name for name in ("ca.pem", "server.pem", "server.key"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return SimpleNamespace(ca=ca, certificate=certificate, key=key, server_context=context)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("certificates"))
