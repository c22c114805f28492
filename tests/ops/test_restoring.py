from zipfile import ZipFile

import pytest

from tests.media import samples
from tests.ops.visitors import credentials, join, visitor
from tests.stack.observe import sql
from twitter.backup import archive

pytestmark = pytest.mark.scale


def populate(stack):
    tokens = {name: join(stack, name) for name in ("ada", "bob")}
    with visitor(stack, tokens["ada"]) as ada, visitor(stack, tokens["bob"]) as bob:
        bob.post(f"/v1/users/{ada.get('/v1/users/me').json()['id']}/follow").raise_for_status()
        photo = ada.post("/v1/media", files={"file": samples.photo()}).json()
        tweet = ada.post("/v1/tweets", json={"text": "kites 凧", "media_ids": [photo["id"]]}).json()
        bob.post(f"/v1/tweets/{tweet['id']}/like").raise_for_status()
        bob.post("/v1/tweets", json={"text": "my own kites"}).raise_for_status()
    stack.drain()
    return tokens


def everything(stack, tokens):
    seen = []
    for token in tokens.values():
        with visitor(stack, token) as http:
            seen.append(http.get("/v1/users/me").raise_for_status().json())
            for path in ("/v1/timeline/home", "/v1/notifications", "/v1/search?q=kites"):
                seen.append(http.get(path).raise_for_status().json()["data"])
                assert seen[-1] or path == "/v1/notifications"
            (media,) = seen[-1][-1]["media"]
            seen += [
                http.get(media[key]).raise_for_status().content for key in ("url", "preview_url")
            ]
    return seen


def refusal(stack, path, **env):
    result = stack.twite("restore", path, check=False, env=env)
    assert result.returncode
    assert "Traceback" not in result.stderr
    return result.stderr


def with_a_broken_dump(backup):
    with ZipFile(backup) as good, ZipFile(backup.with_name("broken"), "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name)[: -300 if name == archive.DATABASE else None])
        return bad.filename


def test_a_restored_site_is_the_one_that_was_saved(new_stack, tmp_path):
    first, backup = new_stack().start(), tmp_path / "backup"
    tokens = populate(first)
    (first.data_dir / "media" / "evidence").mkdir()
    (first.data_dir / "media" / "evidence" / "private").write_bytes(b"for moderators")
    before = everything(first, tokens)
    generation = sql(first.status()["database_url"], "SELECT name FROM core_generations")
    assert "3 files" in first.twite("backup", backup).stdout
    assert "is running" in refusal(first, backup)
    first.stop()
    assert "already has accounts" in refusal(first, backup)

    # On the same port, so that links are alike.
    second = new_stack(port=first.port)
    assert "pg_restore failed" in refusal(second, with_a_broken_dump(backup))
    assert [each for each in (second.data_dir / "media").rglob("*") if each.is_file()] == []

    second.twite("restore", backup)
    second.start()
    assert everything(second, tokens) == before
    assert (second.data_dir / "media" / "evidence" / "private").read_bytes() == b"for moderators"
    assert credentials(second)["secret_key"] == credentials(first)["secret_key"]
    assert sql(second.status()["database_url"], "SELECT name FROM core_generations") != generation
    with visitor(second, tokens["ada"]) as ada:
        ada.post("/v1/tweets", json={"text": "life goes on"}).raise_for_status()
    second.drain()
    assert "FAIL" not in second.twite("doctor").stdout


def test_a_database_of_the_operators_own_is_saved_and_restored(new_stack, tmp_path, settings):
    server = "postgresql://{USER}:{PASSWORD}@{HOST}:{PORT}".format(**settings.DATABASES["default"])
    shell, backup = new_stack(), tmp_path / "backup"
    source, target = ({"DATABASE_URL": f"{server}/{name}"} for name in ("source", "target"))
    for name in ("source", "target"):
        sql(f"{server}/postgres", f"CREATE DATABASE {name}")
    shell.twite("migrate", env=source)
    script = "from accounts.models import User; User.objects.create(username='ada')"
    shell.twite("shell", "--command", script, env=source)
    shell.twite("backup", backup, env=source | {"TWITE_SECRET_KEY": "old"})

    shell.twite("migrate", env=target)  # Started once, but empty.
    assert "pg_restore failed" in refusal(shell, with_a_broken_dump(backup), **target)
    shell.twite("migrate", env=target)  # The failure has left nothing in its way.
    sql(target["DATABASE_URL"], "CREATE TABLE ledger ()")
    assert "'ledger', not Twite's" in refusal(shell, backup, **target)
    sql(target["DATABASE_URL"], "DROP TABLE ledger")
    (stray := shell.data_dir / "media" / "stray").parent.mkdir(exist_ok=True)
    stray.touch()
    assert "already has 'stray'" in refusal(shell, backup, **target)
    stray.unlink()
    restored = shell.twite("restore", backup, env=target | {"TWITE_SECRET_KEY": "new"})
    assert "TWITE_SECRET_KEY is not the backup's" in restored.stderr
    assert sql(target["DATABASE_URL"], "SELECT username FROM accounts_user") == "ada"
