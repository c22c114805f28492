"""`twite up`: everything that Twite needs, in the foreground."""

import argparse
import os
import shutil
import socket
from collections.abc import Callable
from contextlib import suppress

from twitter.stack import binaries, locations, ports, proxy, restart, servers
from twitter.stack.application import Application, local_url, web_processes
from twitter.stack.console import say
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder, RunningStack
from twitter.stack.program import Program, allow_many_open_files
from twitter.stack.status import outbox_pending
from twitter.stack.supervisor import StopRequested, Supervisor

DEMO_DELIVERY_TIMEOUT = 60


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="twite up",
        description="Start Postgres and Redis (unless their URLs are set), migrate, and supervise "
        "nginx, the web and stream servers, the relay and the workers. Ctrl-C stops all of it.",
    )
    parser.add_argument("--port", type=_port, default=8000, help="default: %(default)s")
    parser.add_argument("--host", type=_host, default=ports.LOOPBACK, help="default: %(default)s")
    parser.add_argument("--demo", action="store_true", help="add a small community to look at")
    args = parser.parse_args(argv)

    allow_many_open_files()
    folder = DataFolder(locations.data_dir())
    with folder.claimed(), Supervisor(folder) as supervisor, ports.reserved(args.host, args.port):
        try:
            renew = _start(supervisor, args.host, args.port, demo=args.demo)
            supervisor.watch(lambda: restart.carry_out(folder, renew))
        except StopRequested:
            say("Stopping")


def _start(supervisor: Supervisor, host: str, port: int, *, demo: bool) -> Callable[[], None]:
    """Start everything, and return how to restart Twite's own part of it."""
    folder, url = supervisor.folder, local_url(host, port)
    say(f"Starting in {folder.path}")
    settings = {
        "TWITE_BASE_URL": url,
        **{
            name: value for name, value in os.environ.items() if name.startswith("TWITE_") and value
        },
        **servers.start(supervisor, os.environ, durable=True),
        "TWITE_DATA_DIR": str(folder.path),
    }
    app = Application(folder.path, settings)
    shutil.rmtree(folder.path / "metrics", ignore_errors=True)  # A crash may have torn them.
    web, nginx = _front(supervisor, app, host, port)
    # In the order of their replacement: only new workers know a new release's handlers.
    workers = [app.worker()]
    if not app.is_second_region:  # Which has only fan-out to do.
        workers += app.media_worker(), *app.engine_workers()
    programs = [*workers, app.command("relay"), web]
    with supervisor.forking_from(app.fork_server()):
        _migrate(supervisor, app)
        supervisor.start(*programs)
        if nginx:
            # Last, so that it stops first, while the web server answers. It would wait for streams.
            supervisor.start(app.stream(), nginx)
    greeting = _add_demo(supervisor, app) if demo else ""
    folder.announce(RunningStack(url=url, settings=settings))
    say(f"Logs are in {folder.logs}. Ctrl-C stops everything.")
    with suppress(OSError):
        print(f"{greeting}Ready: {url}", flush=True)

    def renew() -> None:
        with supervisor.forking_from(app.fork_server()):
            _migrate(supervisor, app)
            for program in programs:
                supervisor.replace(program.name)
            if nginx:
                proxy.reload(supervisor, nginx)
                supervisor.replace("stream")  # Now, as its streams keep nginx's old workers alive.

    return renew


def _front(
    supervisor: Supervisor, app: Application, host: str, port: int
) -> tuple[Program, Program | None]:
    """The web server and its nginx. A host that cannot download nginx goes without."""
    try:
        binary = binaries.ensure_nginx(supervisor)
    except StackError as error:
        say(
            f"{error}\nCould not install nginx, so slow clients can stall this stack. Start it "
            "again to retry, or name a mirror of conda-forge in TWITE_CONDA_CHANNEL."
        )
        return app.web(host, port), None
    count = web_processes()
    nginx = proxy.prepare(
        supervisor.folder, binary, (host, port), web_processes=count, settings=app.settings
    )
    return app.proxied_web(count), nginx


def _migrate(supervisor: Supervisor, app: Application) -> None:
    say("Migrating")
    supervisor.run(app.command("migrate", "--no-input"))
    if not app.is_second_region:
        supervisor.run(app.command("reclassify"))


def _add_demo(supervisor: Supervisor, app: Application) -> str:
    say("Adding the demo community")
    logins = supervisor.run(app.command("demo"))
    # Its `curl` line reads a home timeline, which should be full by the time anyone sees it.
    supervisor.wait_until(
        lambda: outbox_pending(app.settings["DATABASE_URL"]) == 0, seconds=DEMO_DELIVERY_TIMEOUT
    )
    return f"\n{logins.strip()}\n\n"


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to 65535")
    return int(text)


def _host(text: str) -> str:
    """The web server takes addresses only, and people write `localhost`."""
    try:
        return text if ":" in text else socket.gethostbyname(text)
    except (OSError, UnicodeError):
        raise argparse.ArgumentTypeError(f"{text!r} is no address or known host name") from None
