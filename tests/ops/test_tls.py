"""TLS to the cache and the broker, on real servers whose CA is the test's own."""

import importlib.util
import os
import socket

import pytest
from celery import Celery
from django.core.exceptions import ImproperlyConfigured

from core.cache.redis_node import Node
from tests.certificates import issue
from tests.ops import visitors
from tests.scale.rabbitmq import RabbitMQ
from tests.scale.server import LOOPBACK, Server, free_ports
from tests.stack.harness import ROOT
from twitter import tls
from twitter.doctor import redis_servers
from twitter.stack import binaries, external

# The host, the URL's query, and the reason for a refusal.
CASES = [
    ("localhost", "", "verify failed"),
    ("localhost", "ssl_check_hostname=false", "verify failed"),
    ("localhost", "ssl_ca_certs={ca}", None),
    (LOOPBACK, "ssl_ca_certs={ca}", "mismatch"),
    (LOOPBACK, "ssl_ca_certs={ca}&ssl_cert_reqs=CERT_REQUIRED", "mismatch"),
    (LOOPBACK, "ssl_ca_certs={ca}&ssl_check_hostname=0", None),
    (LOOPBACK, "ssl_cert_reqs=none", None),
    (LOOPBACK, "ssl_cert_reqs=CERT_NONE", None),
]


class SecureRedis(Server):
    def prepare(self):
        self.issued, (self.port,) = issue(self.folder), free_ports(1)
        self.command = [
            binaries.ensure_unsupervised() / "redis-server",
            *("--bind", LOOPBACK, "--port", "0", "--tls-port", str(self.port), "--save", ""),
            *("--tls-cert-file", "server.pem", "--tls-key-file", "server.key"),
            *("--tls-auth-clients", "no"),
        ]

    def url_for(self, host, query):
        return f"rediss://{host}:{self.port}/0?{query.format(ca=self.issued.ca)}".rstrip("?")


class SecureRabbitMQ(RabbitMQ):
    def prepare(self):
        super().prepare()
        self.issued, (self._tls_port,) = issue(self.folder), free_ports(1)
        with (self.folder / "rabbitmq.conf").open("a") as conf:
            conf.write(
                f"listeners.ssl.1 = {LOOPBACK}:{self._tls_port}\n"
                f"ssl_options.certfile = {self.issued.certificate}\n"
                f"ssl_options.keyfile = {self.issued.key}\n"
                f"ssl_options.cacertfile = {self.issued.ca}\n"
                "ssl_options.verify = verify_none\n"
            )

    def is_ready(self):
        """It opens the TLS port after the plain one."""
        with socket.socket() as probe:
            return super().is_ready() and probe.connect_ex((LOOPBACK, self._tls_port)) == 0

    def url_for(self, host, query):
        url = f"amqps://twite:{self._password}@{host}:{self._tls_port}//"
        return f"{url}?{query.format(ca=self.issued.ca)}".rstrip("?")


@pytest.fixture(
    scope="module", params=[SecureRedis, pytest.param(SecureRabbitMQ, marks=pytest.mark.scale)]
)
def broker(request):
    with request.param() as server:
        yield server


def settings_with(monkeypatch, **environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    spec = importlib.util.spec_from_file_location("fresh", ROOT / "twitter" / "settings.py")
    spec.loader.exec_module(fresh := importlib.util.module_from_spec(spec))
    return fresh


def refusal_of(connect):
    try:
        connect()
    except Exception as error:
        return f"{error} {error.__cause__}"


@pytest.mark.parametrize(("host", "query", "reason"), CASES)
def test_every_connection_checks_the_server_unless_the_url_says_not(
    broker, settings, monkeypatch, host, query, reason
):
    url = broker.url_for(host, query)
    is_redis = url.startswith("rediss")
    cache_url = url if is_redis else os.environ["REDIS_URL"]
    fresh = settings_with(monkeypatch, CELERY_BROKER_URL=url, REDIS_URL=cache_url)
    settings.CELERY_BROKER_URL = fresh.CELERY_BROKER_URL
    app = Celery(set_as_current=False, fixups=[])
    app.config_from_object(fresh, namespace="CELERY")

    def connect(connection):
        with connection:
            connection.clone().ensure_connection(max_retries=0).release()

    connections = {
        "worker": lambda: connect(app.connection_for_read()),
        "relay": lambda: connect(app.connection_for_write()),
        "launcher": lambda: external.check("CELERY_BROKER_URL", url),
        "doctor": lambda: list(redis_servers.broker()),
    }
    if is_redis:
        connections["cache"] = Node(fresh.REDIS_URL).identify
    for name, each in connections.items():
        refusal = refusal_of(each)
        assert reason in str(refusal) if reason else refusal is None, (name, refusal)


@pytest.mark.parametrize("scheme", ["rediss", "amqps"])
@pytest.mark.parametrize("query", ["ssl_cert_reqs=requried", "ssl_check_hostname=maybe"])
def test_a_misspelt_choice_is_refused(scheme, query):
    with pytest.raises(ImproperlyConfigured, match=f"{query.partition('=')[0]} in THE_URL must"):
        tls.for_celery("THE_URL", f"{scheme}://localhost/0?{query}")


@pytest.mark.scale
def test_a_stack_delivers_through_a_broker_with_a_private_ca(broker, new_stack):
    url = broker.url_for("localhost", "ssl_ca_certs={ca}")
    stack = new_stack(env={"CELERY_BROKER_URL": url}).start()
    with visitors.visitor(stack, visitors.join(stack, "ada")) as http:
        http.post("/v1/tweets", json={"text": "heron"}).raise_for_status()
        stack.drain()
        assert len(http.get("/v1/search", params={"q": "heron"}).json()["data"]) == 1
