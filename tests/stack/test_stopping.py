"""However a stack ends, nothing stays behind and the next start finds its data."""

import signal
import subprocess

import msgspec
import psutil
import pytest

from tests.stack.harness import wait_for
from tests.stack.observe import is_serving, processes_of, refusal, sql
from twitter.stack.folder import write_json
from twitter.stack.ports import free_port
from twitter.stack.processes import Birth, Started, kill, living, send, stop, working_in


def test_data_and_urls_outlive_a_stop_with_every_process_frozen(new_stack):
    stack = new_stack().start()
    before = stack.status()
    credentials = (stack.data_dir / "credentials.json").read_text()
    sql(before["database_url"], "CREATE TABLE kept AS SELECT 7")
    processes = processes_of(stack)
    send(signal.SIGSTOP, processes)

    assert stack.stop(signal.SIGINT) == 0
    assert living(processes) == []
    assert "database system is shut down" in stack.log("postgres")
    assert "not running" in stack.twite("status", check=False).stderr

    after = stack.start().status()
    assert sql(before["database_url"], "TABLE kept") == 7
    assert after | {"pids": None} == before | {"pids": None}
    assert (stack.data_dir / "credentials.json").read_text() == credentials


def test_the_next_start_clears_away_what_a_killed_launcher_left(new_stack):
    stack = new_stack().start()
    database = stack.status()["database_url"]
    sql(database, "CREATE TABLE kept AS SELECT 7")
    leftovers = processes_of(stack)
    send(signal.SIGSTOP, leftovers)  # Or Linux would have them stop with the launcher.
    stack.stop(signal.SIGKILL)
    assert living(leftovers) == leftovers
    assert "not running" in stack.twite("status", check=False).stderr

    stack.start()
    assert "Stopping what an earlier run left" in stack.output
    assert living(leftovers) == []
    assert is_serving(stack)
    assert sql(database, "TABLE kept") == 7


def record_of(popen, cwd):
    birth = Birth.of(psutil.Process(popen.pid))
    return Started("web", popen.pid, birth, str(cwd), int(signal.SIGTERM))


@pytest.mark.parametrize(
    ("difference", "is_left_alone"),
    [({"uptime": -60}, True), ({"boot": "an earlier one"}, True), ({}, False)],
)
def test_a_stranger_with_a_recorded_pid_is_left_alone(new_stack, difference, is_left_alone):
    stack = new_stack(env={"REDIS_URL": f"redis://127.0.0.1:{free_port()}"})  # To end it early.
    stack.data_dir.mkdir()
    with subprocess.Popen(["sleep", "60"], cwd=stack.data_dir, start_new_session=True) as stranger:
        record = record_of(stranger, stack.data_dir)
        record.birth = msgspec.structs.replace(record.birth, **difference)
        write_json(stack.data_dir / "processes.json", [record])
        assert "REDIS_URL" in refusal(stack)
        assert (stranger.poll() is None) == is_left_alone
        stranger.kill()


@pytest.mark.parametrize("step", [-3600, 5])
def test_a_program_is_still_stopped_after_the_clock_has_stepped(tmp_path, monkeypatch, step):
    with subprocess.Popen(["sleep", "60"], cwd=tmp_path, start_new_session=True) as program:
        record = record_of(program, tmp_path)
        # Setting the clock moves the time of boot that the kernel reports.
        booted = psutil.boot_time()
        monkeypatch.setattr(psutil._psplatform, "boot_time", lambda: booted + step)
        stop([record], grace=10)
        ending = program.poll()
        program.kill()
    assert ending == -signal.SIGTERM


def test_a_leftover_is_killed_though_an_earlier_search_met_its_pid(tmp_path, monkeypatch):
    with subprocess.Popen(["sleep", "60"], cwd=tmp_path) as leftover:
        with monkeypatch.context() as earlier:  # The pid was then an older process's.
            earlier.setattr(psutil._psplatform.Process, "create_time", lambda *_, **__: 1.0)
            working_in(tmp_path)
        kill(working_in(tmp_path))
        ending = leftover.poll()
        leftover.kill()
    assert ending == -signal.SIGKILL


def test_a_first_start_that_was_interrupted_can_be_repeated(new_stack):
    stack = new_stack().launch()
    wait_for((stack.data_dir / "postgres.new" / "PG_VERSION").exists)
    processes = processes_of(stack)

    assert stack.stop() == 0
    assert living(processes) == []
    assert is_serving(stack.start())
