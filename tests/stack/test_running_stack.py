"""One stack, shared by these tests, in as awkward a folder as a user might choose."""

import json
import os
import shlex
import signal
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest
import redis

from tests.stack.harness import Stack, wait_for
from tests.stack.observe import is_serving, processes_of, refusal, sql
from twitter.stack import proxy
from twitter.stack.processes import living

URLS = ("database_url", "redis_url", "broker_url")


@pytest.fixture(scope="module")
def private_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    folder.chmod(0o700)
    return folder


@pytest.fixture(scope="module")
def stack(private_folder):
    data_dir = private_folder / "Zoë's data" / ("long" * 40)
    with Stack("--demo", data_dir=data_dir, env={"TWITE_CELEBRITY_THRESHOLD": "25"}) as stack:
        yield stack


def test_the_demo_prints_a_curl_line_that_works(stack):
    line = next(line for line in stack.output.splitlines() if line.strip().startswith("curl "))
    command = [*shlex.split(line), "--fail", "--noproxy", "*"]
    assert '"text"' in subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")
def test_the_web_processes_divide_the_cores_between_them(stack):
    family = map(psutil.Process, stack.status()["pids"]["web"])
    servers = [process.pid for process in family if not process.children()]

    def cores():
        return sorted(core for pid in servers for core in os.sched_getaffinity(pid))

    wait_for(lambda: cores() == sorted(os.sched_getaffinity(0)))


def printed_status(stack):
    return json.loads(stack.twite("status", "--json").stdout)


def test_status_lists_every_process(stack):
    status = printed_status(stack)
    assert status.keys() == {"url", *URLS, "outbox_pending", "pids"}
    assert (status["url"], status["outbox_pending"]) == (stack.url, 0)
    pids = status["pids"]
    assert [len(pids[role]) for role in ("stream", "relay", "worker", "postgres")] == [1, 1, 6, 1]
    assert len(pids["web"]) >= 2
    assert [psutil.Process(pid).name() for pid in pids["proxy"]] == ["nginx"] * (
        1 + proxy.workers()
    )
    servers = [redis.Redis.from_url(status[url]) for url in ("redis_url", "broker_url")]
    assert pids["redis"] == [server.info()["process_id"] for server in servers]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere each program loads its own code")
def test_programs_share_the_code_that_was_loaded_once(stack):
    (relay,) = map(psutil.Process, stack.status()["pids"]["relay"])
    (heap,) = [each for each in relay.memory_maps() if each.path == "[anon]"]
    assert relay.ppid() == stack.process.pid
    assert heap.shared_dirty > heap.rss / 4
    assert "relay" in " ".join(relay.cmdline())


def test_status_for_people_hides_the_passwords(stack):
    text = stack.twite("status").stdout
    assert stack.url in text
    assert "0 pending" in text
    status = stack.status()
    assert not any(urlsplit(status[url]).password in text for url in URLS)


def test_commands_take_the_settings_of_the_running_stack(stack):
    script = "import os; print(os.environ['TWITE_CELEBRITY_THRESHOLD'], os.environ['REDIS_URL'])"
    shell = ("shell", "--no-imports", "--command", script)
    assert stack.twite(*shell).stdout.split() == ["25", stack.status()["redis_url"]]
    assert stack.twite(*shell, env={"TWITE_CELEBRITY_THRESHOLD": "7"}).stdout.split()[0] == "7"


def test_servers_are_set_up_for_their_jobs(stack):
    status = stack.status()
    database = status["database_url"]
    assert sql(database, "SHOW server_version").startswith("17.")
    assert [sql(database, f"SHOW {name}") for name in ("fsync", "jit")] == ["on", "off"]
    assert sql(database, "SELECT upper('é')") == "É"
    cache = redis.Redis.from_url(status["redis_url"]).config_get()
    assert cache["maxmemory-policy"] == "allkeys-lru"
    assert (cache["zset-max-listpack-entries"], cache["save"]) == ("1024", "")
    broker = redis.Redis.from_url(status["broker_url"]).config_get()
    assert broker["maxmemory-policy"] == "noeviction"


def test_servers_want_their_passwords(stack):
    status = stack.status()
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(status["database_url"], password="wrong")
    for url in ("redis_url", "broker_url"):
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url(f"redis://127.0.0.1:{urlsplit(status[url]).port}").ping()


def test_everything_listens_on_loopback_only(stack):
    sockets = [each for process in processes_of(stack) for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_passwords_are_in_private_files_and_no_arguments(stack, private_folder):
    status = stack.status()
    passwords = [urlsplit(status[url]).password for url in URLS]
    arguments = " ".join(" ".join(process.cmdline()) for process in processes_of(stack))
    assert not any(password in arguments for password in passwords)
    files = [*stack.data_dir.glob("*.json"), *stack.data_dir.glob("*/redis.conf")]
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert stat.S_IMODE(private_folder.stat().st_mode) == 0o700
    assert psutil.Process(status["pids"]["postgres"][0]).uids().effective != 0


def test_a_second_copy_is_refused_and_harms_nothing(stack, new_stack):
    pids = stack.status()["pids"]
    assert f"already running at {stack.url}" in refusal(new_stack(data_dir=stack.data_dir))
    assert stack.status()["pids"] == pids


def test_another_stack_cannot_share_the_port(stack, new_stack):
    assert f"Port {stack.port} is in use" in refusal(new_stack(port=stack.port))


def test_two_stacks_run_side_by_side(stack, new_stack):
    other = new_stack().start()
    first, second = stack.status(), other.status()
    assert is_serving(other)
    assert not {urlsplit(first[u]).port for u in URLS} & {urlsplit(second[u]).port for u in URLS}
    assert other.stop() == 0
    assert is_serving(stack)


def test_servers_of_the_users_own_are_used_and_left_alone(stack, new_stack):
    host = stack.status()
    sql(host["database_url"], "CREATE DATABASE guest")
    env = {
        "DATABASE_URL": host["database_url"].removesuffix("twite") + "guest",
        "REDIS_URL": host["redis_url"].removesuffix("0") + "1",
        "CELERY_BROKER_URL": host["broker_url"].removesuffix("0") + "1",
    }
    guest = new_stack(env=env).start()
    status = guest.status()
    assert [status[url] for url in URLS] == list(env.values())
    assert status["pids"]["postgres"] == status["pids"]["redis"] == []
    assert status["outbox_pending"] == 0
    assert guest.stop() == 0
    assert stack.status()["pids"] == host["pids"]


@pytest.mark.parametrize(
    ("role", "index"),
    [
        *(("proxy", index) for index in (0, 1)),
        *(("web", index) for index in (0, 1, -1)),
        *[("stream", 0), ("relay", 0), ("worker", 0), ("redis", 1), ("postgres", 0)],
    ],
)
def test_a_killed_process_is_replaced(stack, role, index):
    before = stack.status()
    victim = psutil.Process(before["pids"][role][index])
    family = [victim, *victim.children(recursive=True)]
    victim.kill()

    def replaced():
        pids = stack.status()["pids"][role]
        return victim.pid not in pids and len(pids) == len(before["pids"][role])

    wait_for(replaced)
    wait_for(lambda: is_serving(stack))
    assert living(family) == []
    after = stack.status()
    assert [after[url] for url in URLS] == [before[url] for url in URLS]


def test_a_restarted_cache_loads_a_snapshot_that_someone_saved(stack):
    status = stack.status()
    cache = redis.Redis.from_url(status["redis_url"])
    cache.set("mark", "saved")
    cache.save()
    cache.set("mark", "later")
    os.kill(status["pids"]["redis"][0], signal.SIGKILL)

    def mark():
        try:
            return cache.get("mark")
        except redis.ConnectionError:
            return None

    assert wait_for(mark) == b"saved"


def test_status_answers_while_postgres_does_not(stack):
    postgres = psutil.Process(stack.status()["pids"]["postgres"][0])
    postgres.suspend()
    try:
        assert printed_status(stack)["outbox_pending"] is None
    finally:
        postgres.resume()
