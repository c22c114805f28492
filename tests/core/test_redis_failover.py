import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
import redis

from core.cache.redis_node import Node
from tests.scale.cluster import BIN
from tests.stack.harness import wait_for
from twitter.stack.ports import LOOPBACK, free_port
from twitter.stack.program import signal_when_orphaned


@pytest.fixture
def pair():
    """Two servers' sockets, and the second's port. A link to a socket stands for a DNS name."""
    with tempfile.TemporaryDirectory() as folder:
        old, new, port = Path(folder, "old"), Path(folder, "new"), free_port()
        servers = [
            subprocess.Popen(
                [BIN / "redis-server", "--bind", LOOPBACK, "--port", at, "--unixsocket", socket],
                cwd=folder,
                stdout=subprocess.DEVNULL,
                preexec_fn=signal_when_orphaned(signal.SIGKILL),
            )
            for socket, at in ((old, "0"), (new, str(port)))
        ]
        try:
            wait_for(lambda: old.exists() and new.exists())
            yield old, new, port
        finally:
            for server in servers:
                server.kill()
                server.wait()


def test_the_name_is_followed_when_the_old_primary_stays_up_as_a_replica(pair):
    old, new, port = pair
    name = old.with_name("primary")
    name.symlink_to(old)
    node = Node(f"unix://{name}")
    before = node.identify()
    for receive in [node.send([("PING",)], None) for _ in range(3)]:
        receive()

    redis.Redis(unix_socket_path=str(old)).replicaof(LOOPBACK, port)
    name.unlink()
    name.symlink_to(new)

    with pytest.raises(redis.ReadOnlyError):
        node.run([("SET", "probe", 1)], before)
    after = node.identify()
    assert after != before
    assert node.run([("SET", "probe", 1)], after) == [b"OK"]
