"""Starts whichever of Postgres, the cache and the broker the user has not supplied."""

from collections.abc import Mapping

from twitter.stack import binaries, external, ports, postgres, redis_servers
from twitter.stack.errors import StackError
from twitter.stack.folder import Credentials, DataFolder, read_json, write_json
from twitter.stack.supervisor import Supervisor

URL_SETTINGS = ("DATABASE_URL", "REDIS_URL", "CELERY_BROKER_URL")


def start(supervisor: Supervisor, given: Mapping[str, str], *, durable: bool) -> dict[str, str]:
    """Return the settings that lead to all three servers, and the generated secrets."""
    folder = supervisor.folder
    credentials = _credentials(folder)
    own = {
        "DATABASE_URL": postgres.url(credentials.postgres),
        "REDIS_URL": redis_servers.url(credentials.cache),
        "CELERY_BROKER_URL": redis_servers.url(credentials.broker),
        "TWITE_SECRET_KEY": credentials.secret_key,
        "TWITE_METRICS_TOKEN": credentials.metrics_token,
    }
    # A URL copied from `twite status` into the shell still means our own server.
    settings = {name: given.get(name) or value for name, value in own.items()}
    needed = {name for name in URL_SETTINGS if settings[name] == own[name]}
    for name in sorted(set(URL_SETTINGS) - needed):
        external.check(name, settings[name])
    if not needed:
        return settings

    bin_dir = binaries.ensure(supervisor)
    programs = []
    if "DATABASE_URL" in needed:
        programs.append(
            postgres.prepare(supervisor, bin_dir, credentials.postgres, durable=durable)
        )
    if "REDIS_URL" in needed:
        programs.append(redis_servers.prepare("cache", folder, bin_dir, credentials.cache))
    if "CELERY_BROKER_URL" in needed:
        programs.append(redis_servers.prepare("broker", folder, bin_dir, credentials.broker))
    supervisor.start(*programs)
    return settings


def _credentials(folder: DataFolder) -> Credentials:
    """The saved passwords and ports, with a new port in place of any that has been taken."""
    credentials = read_json(folder.credentials_file, Credentials)
    if credentials is None and (folder.path / "postgres").exists():
        raise StackError(f"{folder.credentials_file} is missing: it holds the database password.")
    credentials = credentials or Credentials()
    chosen: list[int] = []
    for endpoint in (credentials.postgres, credentials.cache, credentials.broker):
        endpoint.port = ports.free_port(endpoint.port, avoid=chosen)
        chosen.append(endpoint.port)
    write_json(folder.credentials_file, credentials)
    return credentials
