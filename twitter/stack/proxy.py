"""The stack's nginx, which has the public port. docs/proxy.md says what it does."""

import grp
import os
import pwd
import resource
import shutil
import signal
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from twitter.stack import ports, upstreams
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder, write_private
from twitter.stack.program import Program
from twitter.stack.supervisor import Supervisor

NAME = "proxy"
CONNECTIONS = 32_768  # A stream takes two.
# The kernel's own grows to megabytes. nginx would fill that for each slow download, and could then
# see no progress for longer than its time-out.
SEND_BUFFER = "192k"


def prepare(
    folder: DataFolder,
    nginx: Path,
    address: tuple[str, int],
    *,
    web_processes: int,
    settings: Mapping[str, str],
) -> Program:
    home = folder.path / upstreams.FOLDER
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(mode=0o700)
    sockets = [f"{upstreams.LINK.name}/{upstreams.socket_name(n)}" for n in range(web_processes)]
    parts = {
        "nginx.conf": _installed_configuration(),
        "process.conf": _process(),
        "listen.conf": _listen(*address),
        # A process that fails is back in a moment, so nginx must never set one aside.
        "servers.conf": "".join(f"server unix:{each} max_fails=0;\n" for each in sockets),
        "tls.conf": _tls(home) if "TWITE_S3_BUCKET" in settings else "",
    }
    for name, text in parts.items():
        write_private(home / name, text)

    def clear_crash() -> None:
        for name in ("files.sock", "nginx.pid"):
            (home / name).unlink(missing_ok=True)

    return Program(
        name=NAME,
        command=[nginx, "-p", "./", "-e", "stderr", "-c", "nginx.conf"],
        cwd=home,
        env={"TZ": "UTC"},
        stop_signal=signal.SIGQUIT,  # On SIGTERM it would drop the requests in hand.
        before_start=clear_crash,
        # It writes this file once it listens.
        is_ready=lambda process: (home / "nginx.pid").exists() and bool(process.children()),
    )


def reload(supervisor: Supervisor, program: Program) -> None:
    """Switch to the installed release's nginx.conf, if that has changed."""
    current, draft = program.cwd / "nginx.conf", program.cwd / "next.conf"
    if (text := _installed_configuration()) == current.read_text():
        return
    write_private(draft, text)
    check = [*program.command[:-1], draft.name, "-t"]
    supervisor.run(replace(program, name="proxy-check", command=check, before_start=lambda: None))
    draft.replace(current)
    supervisor.send(NAME, signal.SIGHUP)


def _installed_configuration() -> str:
    return (files("twitter.stack") / "nginx.conf").read_text()


def workers() -> int:
    """One is quickest, if a process may have a file open for every connection."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    return 1 if most == resource.RLIM_INFINITY or most >= CONNECTIONS else 2


def _process() -> str:
    count = workers()
    text = f"worker_processes {count};\nevents {{ worker_connections {CONNECTIONS // count}; }}\n"
    if os.geteuid() == 0:  # nginx would turn into `nobody`, who cannot enter the data folder.
        text += f"user {pwd.getpwuid(0).pw_name} {grp.getgrgid(0).gr_name};\n"
    return text


def _listen(host: str, port: int) -> str:
    address = f"[{host}]:{port} ipv6only=off" if ":" in host else f"{host}:{port}"
    return f"listen {address} backlog={ports.BACKLOG} sndbuf={SEND_BUFFER};\n"


def _tls(home: Path) -> str:
    """nginx fetches files from the bucket, and trusts the authorities that boto3 does."""
    from botocore.httpsession import get_cert_path  # Large, and only for S3.

    named = os.environ.get("AWS_CA_BUNDLE") or os.environ.get("REQUESTS_CA_BUNDLE")
    try:
        shutil.copyfile(named or get_cert_path(True), home / "authorities.pem")
    except OSError as error:
        raise StackError(f"Cannot read the certificate authorities for S3: {error}") from error
    return (
        "proxy_ssl_verify on;\nproxy_ssl_verify_depth 5;\n"
        "proxy_ssl_trusted_certificate authorities.pem;\n"
    )
