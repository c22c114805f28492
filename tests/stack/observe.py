"""Looking at a stack from outside."""

import httpx
import psutil
import psycopg

from twitter.stack.processes import living


def processes_of(stack):
    return living(psutil.Process(stack.process.pid).children(recursive=True))


def own_processes(stack):
    pids = stack.status()["pids"]
    return [psutil.Process(pid) for role in ("web", "relay", "worker") for pid in pids[role]]


def is_serving(stack):
    try:
        return httpx.get(f"{stack.url}/readyz", trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


def sql(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchone()[0] if cursor.description else None


def refusal(stack):
    """Start a stack that should not start, and return its explanation."""
    assert stack.launch().process.wait(timeout=60) != 0
    assert "Traceback" not in stack.output
    return stack.output
