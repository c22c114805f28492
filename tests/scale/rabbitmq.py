import secrets
from contextlib import suppress

import amqp

from tests.scale import programs
from tests.scale.server import LOOPBACK, Server, free_ports


class RabbitMQ(Server):
    def prepare(self):
        prefix = programs.installed("rabbitmq-server")
        self.port, distribution, self._epmd_port = free_ports(3)
        self._password, self._epmd = secrets.token_hex(16), None
        self._epmd_command = [prefix / "bin" / "epmd"]
        self.url = f"amqp://twite:{self._password}@{LOOPBACK}:{self.port}//"
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = {LOOPBACK}:{self.port}\n"
            f"distribution.listener.interface = {LOOPBACK}\n"
            f"default_user = twite\ndefault_pass = {self._password}\n"
        )
        (self.folder / "plugins").write_text("[].\n")
        loopback_only = "-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false"
        self.env = {
            "PATH": f"{prefix / 'bin'}:/usr/bin:/bin",
            "ERL_EPMD_ADDRESS": LOOPBACK,
            "ERL_EPMD_PORT": str(self._epmd_port),
            "ERL_FLAGS": f"{loopback_only} +sbwt none +sbwtdcpu none +sbwtdio none",
            "RABBITMQ_NODENAME": "twite@localhost",
            "RABBITMQ_DIST_PORT": str(distribution),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_CONF_ENV_FILE": str(self.folder / "absent"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder),
            "RABBITMQ_LOGS": "-",
        }
        self.command = [prefix / "lib" / "rabbitmq" / "sbin" / "rabbitmq-server"]

    def start(self):
        # Started by us, because the one that Erlang starts would outlive the test.
        self._epmd = self._epmd or self.spawn(self._epmd_command)
        super().start()

    def __exit__(self, *exception):
        super().__exit__()
        if getattr(self, "_epmd", None):
            self._epmd.kill()
            self._epmd.wait()

    def connect(self):
        return amqp.Connection(f"{LOOPBACK}:{self.port}", "twite", self._password)

    def is_ready(self):
        with suppress(OSError, amqp.AMQPError), self.connect():
            return True

    def consumers(self, queue):
        with suppress(amqp.NotFound), self.connect() as connection:
            return connection.channel().queue_declare(queue, passive=True).consumer_count
