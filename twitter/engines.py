"""Settings for the engines that a single machine does without: see docs/engines.md."""

import re
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from twitter import environment

_POSTGRES = ["postgres", "postgresql"]
# A server that vanishes without a word is given up within seconds.
_IMPATIENT = {
    "connect_timeout": 2,
    "tcp_user_timeout": 5000,
    "keepalives_idle": 5,
    "keepalives_interval": 1,
}


def primary() -> dict[str, Any]:
    url = environment.url("DATABASE_URL", _POSTGRES)
    return _database(url) if url else {}


def replicas() -> list[dict[str, Any]]:
    name = "TWITE_REPLICA_URLS"
    urls = environment.text(name, "").replace(",", " ").split()
    if not all(environment.is_url(url, _POSTGRES) for url in urls):
        raise ImproperlyConfigured(f"{name} must list valid URLs that start postgres://.")
    return [_database(url) for url in urls]


def lease_database() -> dict[str, Any]:
    url = environment.url("TWITE_LEASE_DATABASE_URL", _POSTGRES)
    return _database(url) if url else {}


def region() -> tuple[str, str, dict[str, Any]]:
    """Its name and, if it is not the first, that one's web servers and Postgres."""
    web, postgres = "TWITE_REGION_PRIMARY_URL", "TWITE_REGION_PRIMARY_DATABASE_URL"
    name = environment.text("TWITE_REGION", "")
    if not re.fullmatch(r"[a-z0-9_-]{0,40}", name):
        raise ImproperlyConfigured(
            f"TWITE_REGION must be up to 40 small letters, digits, - and _, not {name!r}."
        )
    environment.both_or_neither(web, postgres)
    if not (url := environment.url(web, ["https", "http"]).rstrip("/")):
        return name, "", {}
    if urlsplit(url)[2:] != ("", "", ""):
        raise ImproperlyConfigured(f"{web} must end with its host or port.")
    # A default for any of these would be the region's own, where it must be the site's.
    shared = "DATABASE_URL", "TWITE_SECRET_KEY", "TWITE_BASE_URL", "TWITE_S3_BUCKET"
    _needs(web, "TWITE_REGION", *shared)
    if replicas():
        raise ImproperlyConfigured("A second region reads one replica: unset TWITE_REPLICA_URLS.")
    return name, url, _database(environment.url(postgres, _POSTGRES))


def opensearch_alias() -> str:
    alias = environment.text("TWITE_OPENSEARCH_ALIAS", "twite-tweets")
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", alias):
        raise ImproperlyConfigured(
            f"TWITE_OPENSEARCH_ALIAS must be of small letters, digits, - and _, not {alias!r}."
        )
    return alias


def search_engine() -> str:
    if environment.text("TWITE_SEARCH_ENGINE", "").lower() == "opensearch":
        _needs("TWITE_SEARCH_ENGINE", "TWITE_OPENSEARCH_URL")
    return environment.choice("TWITE_SEARCH_ENGINE", ["opensearch", "postgres"])


def media_url(base_url: str) -> str:
    url = environment.url("TWITE_MEDIA_URL", ["https", "http"]) or f"{base_url}/media"
    if urlsplit(url).query or urlsplit(url).fragment:
        raise ImproperlyConfigured("TWITE_MEDIA_URL must have no query or fragment.")
    return f"{url.rstrip('/')}/"


def storages() -> dict[str, dict[str, Any]]:
    """`default` has every file, and is private. `public` has copies of those that anyone sees."""
    found: dict[str, dict[str, Any]] = {
        "default": {"BACKEND": "attachments.disk_storage.DiskStorage"},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
    _needs("TWITE_S3_PUBLIC_BUCKET", "TWITE_S3_BUCKET", "TWITE_MEDIA_URL")
    _needs("TWITE_S3_ENDPOINT", "TWITE_S3_BUCKET")
    _needs("TWITE_S3_ACCESS_KEY", "TWITE_S3_SECRET_KEY", "TWITE_S3_BUCKET")
    _needs("TWITE_S3_SECRET_KEY", "TWITE_S3_ACCESS_KEY")
    if private := environment.text("TWITE_S3_BUCKET", ""):
        found["default"] = _bucket("Bucket", private)
    if public := environment.text("TWITE_S3_PUBLIC_BUCKET", ""):
        if public == private:
            raise ImproperlyConfigured(
                "TWITE_S3_PUBLIC_BUCKET must differ from TWITE_S3_BUCKET, which has private files."
            )
        found["public"] = _bucket("PublicBucket", public)
    return found


def _bucket(kind: str, name: str) -> dict[str, Any]:
    options = {
        "bucket_name": name,
        "endpoint_url": environment.url("TWITE_S3_ENDPOINT", ["https", "http"]),
        "region_name": environment.text("TWITE_S3_REGION", ""),
        "access_key": environment.text("TWITE_S3_ACCESS_KEY", ""),
        "secret_key": environment.text("TWITE_S3_SECRET_KEY", ""),
    }
    given = {option: value for option, value in options.items() if value}
    return {"BACKEND": f"attachments.s3.{kind}", "OPTIONS": given}


def _database(url: str) -> dict[str, Any]:
    database: dict[str, Any] = environ.Env.db_url_config(url) | {"ENGINE": "core.postgres"}
    if len(ports := environment.ports_in(url)) > 1 and any(ports):
        # django-environ would give one host's port to those that have none.
        database["PORT"] = ",".join(str(port or 5432) for port in ports)
    database["OPTIONS"] = _IMPATIENT | database.get("OPTIONS", {})
    return database


def _needs(name: str, *others: str) -> None:
    missing = [other for other in others if not environment.text(other, "")]
    if missing and environment.text(name, ""):
        raise ImproperlyConfigured(f"{name} needs {' and '.join(missing)} as well.")
