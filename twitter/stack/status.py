"""`twite status`: where the running stack is, and which processes make it up."""

import argparse
import json
from typing import TypedDict
from urllib.parse import urlsplit

import psycopg

from twitter.stack import locations
from twitter.stack.folder import DataFolder, read_json
from twitter.stack.processes import Started

PROGRAMS_BY_ROLE = {
    "proxy": ["proxy"],
    "web": ["web"],
    "stream": ["stream"],
    "relay": ["relay"],
    "worker": ["worker", "media"],
    "redis": ["cache", "broker"],
    "postgres": ["postgres"],
}
# The other programs' children come and go: a backend for each connection, a fork for a snapshot.
LISTED_WITH_CHILDREN = {"proxy", "web", "worker", "media"}


class Status(TypedDict):
    url: str
    database_url: str
    redis_url: str
    broker_url: str
    outbox_pending: int | None
    pids: dict[str, list[int]]


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="twite status", description="Show the stack that runs in TWITE_DATA_DIR."
    )
    parser.add_argument("--json", action="store_true", help="print JSON, passwords included")
    as_json = parser.parse_args(argv).json
    folder = DataFolder(locations.data_dir())
    status = read(folder)
    print(json.dumps(status) if as_json else describe(folder, status))


def read(folder: DataFolder) -> Status:
    if not (stack := folder.running()):
        raise folder.not_running()
    return Status(
        url=stack.url,
        database_url=stack.settings["DATABASE_URL"],
        redis_url=stack.settings["REDIS_URL"],
        broker_url=stack.settings["CELERY_BROKER_URL"],
        outbox_pending=outbox_pending(stack.settings["DATABASE_URL"]),
        pids=pids(folder),
    )


def outbox_pending(database_url: str) -> int | None:
    try:
        with psycopg.connect(database_url, connect_timeout=2) as connection:
            connection.execute("SET LOCAL statement_timeout = '5s'")
            row = connection.execute(
                "SELECT count(*) FROM outbox_job WHERE parked_at IS NULL"
            ).fetchone()
    except psycopg.Error:
        return None
    return int(row[0]) if row else None


def describe(folder: DataFolder, status: Status) -> str:
    pending = status["outbox_pending"]
    rows = {
        "Running at": status["url"],
        "Data": str(folder.path),
        "Postgres": _without_password(status["database_url"]),
        "Cache": _without_password(status["redis_url"]),
        "Broker": _without_password(status["broker_url"]),
        "Outbox": "unknown: Postgres does not answer" if pending is None else f"{pending} pending",
    }
    for role, listed in status["pids"].items():
        rows[f"{role} pids"] = " ".join(map(str, listed)) or "none"
    return "\n".join(f"{label:<15}{value}" for label, value in rows.items())


def pids(folder: DataFolder) -> dict[str, list[int]]:
    live: dict[str, list[int]] = {}
    for started in read_json(folder.processes_file, list[Started]) or []:
        family = [process.pid for process in started.family()]
        listed = family if started.name in LISTED_WITH_CHILDREN else family[:1]
        live.setdefault(started.name, []).extend(listed)  # In a restart there are two.
    return {
        role: [pid for name in names for pid in live.get(name, [])]
        for role, names in PROGRAMS_BY_ROLE.items()
    }


def _without_password(url: str) -> str:
    password = urlsplit(url).password
    return url.replace(f":{password}@", ":***@") if password else url
