"""What cannot work is refused in a few words that name the cause."""

import socket

import pytest

from tests.stack.observe import refusal
from twitter.stack.ports import free_port


def test_a_taken_port_even_if_its_owner_would_share(new_stack):
    stack = new_stack()
    with socket.create_server(("127.0.0.1", stack.port), reuse_port=True):
        assert f"Port {stack.port} is in use" in refusal(stack)
    assert not (stack.data_dir / "postgres").exists()


def test_a_port_that_does_not_exist(new_stack):
    assert "'70000' is not a number from 1 to 65535" in refusal(new_stack(port=70000))


def test_a_bad_setting_before_anything_starts(new_stack):
    stack = new_stack(env={"TWITE_CELEBRITY_THRESHOLD": "many"})
    [line] = refusal(stack).splitlines()
    assert "TWITE_CELEBRITY_THRESHOLD" in line
    assert not stack.data_dir.exists()


def test_a_data_folder_that_is_a_file(new_stack):
    stack = new_stack()
    stack.data_dir.touch()
    assert f"Cannot use the data folder {stack.data_dir}" in refusal(stack)


@pytest.mark.parametrize(
    ("setting", "scheme"),
    [("DATABASE_URL", "postgresql"), ("REDIS_URL", "redis"), ("CELERY_BROKER_URL", "redis")],
)
def test_a_server_that_is_not_there(new_stack, setting, scheme):
    message = refusal(new_stack(env={setting: f"{scheme}://me:hunter2@127.0.0.1:{free_port()}/0"}))
    assert f"Cannot use the server in {setting}" in message
    assert "hunter2" not in message


def test_a_failed_download(new_stack, tmp_path):
    env = {
        "TWITE_CACHE_DIR": str(tmp_path),
        "TWITE_CONDA_CHANNEL": f"http://127.0.0.1:{free_port()}/conda-forge",
    }
    assert "Could not install PostgreSQL and Redis" in refusal(new_stack(env=env))
    assert not list(tmp_path.glob("*/complete"))


def test_data_from_another_major_version_of_postgres(new_stack):
    stack = new_stack()
    (stack.data_dir / "postgres").mkdir(parents=True)
    (stack.data_dir / "postgres" / "PG_VERSION").write_text("16\n")
    (stack.data_dir / "credentials.json").write_text("{}")
    assert "is from PostgreSQL 16" in refusal(stack)


@pytest.mark.parametrize("command", ["status", "migrate"])
def test_a_command_that_needs_a_stack_when_none_runs(new_stack, command):
    stack = new_stack()
    result = stack.twite(command, check=False)
    assert result.returncode == 1
    assert f"not running in {stack.data_dir}. Start it with `twite up`" in result.stderr


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("help", "    up "),
        ("--help", "    status "),
        ("help up", "--demo"),
        ("migrate --help", "--fake"),
        ("--version", "twite "),
        ("check", "no issues"),
        ("id 1860383419210817897", "2024-11-23T18:02:26.049Z"),
    ],
)
def test_other_commands_need_no_stack(new_stack, command, expected):
    assert expected in new_stack().twite(*command.split()).stdout


def test_a_mistyped_command_is_called_unknown(new_stack):
    assert "Unknown command: 'migrat'" in new_stack().twite("migrat", check=False).stderr
