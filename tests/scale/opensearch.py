import json
import secrets
import shutil
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.scale import programs
from tests.scale.server import LOOPBACK, Server, free_ports

# In place of the package's own options, which write logs into its folder.
JVM_OPTIONS = """
-Xms512m
-Xmx512m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}
-javaagent:agent/opensearch-agent.jar
"""
_SERVER = pytest.StashKey()


class OpenSearch(Server):
    def prepare(self):
        prefix = programs.installed("opensearch")
        home, config = prefix / "libexec" / "opensearch", self.folder / "home" / "config"
        # It writes to its home, so it gets one of its own.
        shutil.copytree(home / "config", config)
        shutil.copytree(home / "bin", config.parent / "bin")
        (config.parent / "plugins").mkdir()
        for name in ("agent", "lib"):
            (config.parent / name).symlink_to(home / name)
        module = "modules/transport-netty4"  # The only one that Twite needs.
        shutil.copytree(home / module, config.parent / module)
        self.port, transport = free_ports(2)
        self.url = f"http://{LOOPBACK}:{self.port}"
        settings = {
            "discovery.type": "single-node",
            "network.host": LOOPBACK,
            "http.port": self.port,
            "transport.port": transport,
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (config / "opensearch.yml").write_text(json.dumps(settings))
        (config / "jvm.options").write_text(JVM_OPTIONS)
        self.env = {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_TMPDIR": str(self.folder),
        }
        self.command = [config.parent / "bin" / "opensearch"]

    def call(self, method, path, **options):
        return httpx.request(method, f"{self.url}/{path}", trust_env=False, timeout=60, **options)

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self.call("GET", "_cluster/health?wait_for_status=yellow").is_success


@pytest.fixture(scope="session")
def opensearch(request):
    """Two folders of tests import this fixture, and share one server."""
    stash = request.session.stash
    with ExitStack() as stack:
        if _SERVER not in stash:
            stash[_SERVER] = stack.enter_context(OpenSearch())
        yield stash[_SERVER]


@pytest.fixture
def opensearch_engine(opensearch, settings, monkeypatch):
    """Chosen by the settings, and empty. Its searches do not have to wait a second for writes."""
    from search import engines

    settings.OPENSEARCH_URL = opensearch.url
    settings.OPENSEARCH_ALIAS = f"tweets-{secrets.token_hex(4)}"
    engine = engines.current()
    write = engine._write
    monkeypatch.setattr(engine, "_write", lambda sources: (write(sources), engine.refresh()))
    yield engine
    opensearch.call("DELETE", f"{engine.alias}-*").raise_for_status()
