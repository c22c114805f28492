"""Faults in which Postgres is out of reach, and warm homes must go on being served."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx

from tests.drill.client import DrillError
from tests.drill.machine import wait_until_answering
from tests.link import Link
from tests.stack.harness import Stack, wait_for
from twitter.stack.application import web_processes

HOME = "/v1/timeline/home"
_PAST_TRUST_SECONDS = 1.5


def freeze_postgres(drill):
    """With more writes at once than the web server has threads."""
    machine, client = drill.machine, drill.client
    token = drill.writer.accounts["early1"].token
    wait_for(lambda: _leases(drill) >= web_processes())
    with drill.writers.resting():
        drill.drain()
        client.insist("GET", HOME, token)
        with machine.frozen(machine.processes("postgres")), ThreadPoolExecutor(24) as pool:
            reset = "POST", "/v1/password-resets", None, {"email": "nobody@example.org"}
            list(pool.map(lambda _: client.send(*reset, expect=[]), range(24)))
            deadline = time.monotonic() + drill.pace.outage
            while time.monotonic() < deadline:
                if not (client.send("GET", "/healthz") and client.send("GET", HOME, token)):
                    client.report(["/healthz or a warm home was refused"])
                time.sleep(0.1)
    wait_until_answering(lambda: machine.sql("SELECT 1"))
    wait_for(lambda: all(client.send("GET", "/readyz") for _ in range(16)))


def cut_off_a_host(drill):
    """A second host loses Postgres but not Redis. Then a delete misses Redis as well."""
    client, writer = drill.client, drill.writer
    status = drill.machine.stack.status()
    user = {"username": f"cut{time.time_ns()}", "password": "correct horse battery"}
    user["email"] = f"{user['username']}@example.org"
    token = client.insist("POST", "/v1/users", None, user, expect=[201]).body["token"]
    tweets = [
        client.insist("POST", "/v1/tweets", token, {"text": text}, expect=[201]).body["id"]
        for text in ("first", "second", "third")
    ]

    def shown():
        answer = httpx.get(second.url + HOME, headers={"Authorization": f"Bearer {token}"})
        return [each["id"] for each in answer.json()["data"]] if answer.is_success else None

    def expect(is_right, complaint):
        client.report([] if is_right else [complaint])

    with Link() as link, ExitStack() as stopping:
        env = {
            "DATABASE_URL": link.to(status["database_url"]).url,
            "REDIS_URL": status["redis_url"],
        }
        second = stopping.enter_context(
            Stack(env=env | {"CELERY_BROKER_URL": status["broker_url"]})
        )
        before = web_processes()
        wait_for(lambda: shown() and _leases(drill) >= 2 * before)
        with drill.writers.resting(), link.cut():
            time.sleep(_PAST_TRUST_SECONDS)
            expect(shown() == tweets[::-1], "The host that was cut off served no warm home")
            client.send("DELETE", f"/v1/tweets/{tweets[0]}", token, expect=[204])
            expect(shown() == tweets[:0:-1], "The host that was cut off missed a delete")
            drill.machine.cache.client_pause(1000)
            if client.send("DELETE", f"/v1/tweets/{tweets[1]}", token, expect=[204]):
                client.report(["A delete that missed Redis was acknowledged during a lease"])
            writer.post("ada")
        client.insist("DELETE", f"/v1/tweets/{tweets[1]}", token, expect=[204])
        expect(wait_for(shown) == tweets[2:], "A deleted tweet came back")
    client.insist("DELETE", f"/v1/tweets/{tweets[2]}", token, expect=[204])  # The model lacks it.
    if _leases(drill) > before:
        raise DrillError("A host that stopped cleanly kept its leases")


def _leases(drill):
    return drill.machine.sql("SELECT count(*) FROM core_cachelease WHERE expires_at > now()")[0][0]
