"""TLS to Redis and RabbitMQ. The certificate and the host name are checked unless the URL says no.

Left to itself, Celery checks nothing of a `rediss://` broker, and no name of an `amqps://` one.
Both kinds of URL take redis-py's `ssl_*` options.
"""

import ssl
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured

_CERT_REQS = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_OPTIONAL, "none": ssl.CERT_NONE}
_YES, _NO = ("true", "t", "yes", "y", "1", "on"), ("false", "f", "no", "n", "0", "off")
_AMQP_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_ciphers")


def explicit(name: str, url: str) -> str:
    """A `rediss://` URL with its checks spelt out, as kombu and redis-py both read them."""
    if not url.startswith("rediss://"):
        return url
    # Celery takes several brokers, with semicolons between them.
    parts = map(_split, url.split(";") if ";rediss://" in url else [url])
    return ";".join(_joined(base, query | _checks(name, query)) for base, query in parts)


def for_celery(name: str, url: str) -> tuple[str, dict[str, Any]]:
    """The URL and the `ssl` argument for a kombu connection."""
    if not url.startswith("amqps://"):
        return explicit(name, url), {}
    parts = [_split(each) for each in url.split(";")]
    base, query = parts[0]
    checks = _checks(name, query)
    if unknown := {key for key in query if key.startswith("ssl_")} - {*_AMQP_OPTIONS, *checks}:
        raise ImproperlyConfigured(f"{name} has {min(unknown)}, which amqps:// does not take.")
    options: dict[str, Any] = {
        k.removeprefix("ssl_"): query[k] for k in _AMQP_OPTIONS if k in query
    }
    options["cert_reqs"] = _CERT_REQS[checks["ssl_cert_reqs"]]
    if checks["ssl_check_hostname"] == "true":
        options["server_hostname"] = urlsplit(base).hostname
    # kombu would let any `ssl` option in the URL replace all of these.
    plain = (_joined(b, {k: v for k, v in q.items() if not k.startswith("ssl")}) for b, q in parts)
    return ";".join(plain), options


def _checks(name: str, query: dict[str, str]) -> dict[str, str]:
    """A misspelt choice is refused, since kombu would take it to mean no checks."""
    certificate = query.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if certificate not in _CERT_REQS:
        raise ImproperlyConfigured(f"ssl_cert_reqs in {name} must be required, optional or none.")
    host = query.get("ssl_check_hostname", "true").lower()
    if host not in _YES + _NO:
        raise ImproperlyConfigured(f"ssl_check_hostname in {name} must be true or false.")
    checks_host = host in _YES and certificate != "none"
    return {"ssl_cert_reqs": certificate, "ssl_check_hostname": str(checks_host).lower()}


def _split(url: str) -> tuple[str, dict[str, str]]:
    base, _, query = url.partition("?")
    return base, dict(parse_qsl(query))


def _joined(base: str, query: dict[str, str]) -> str:
    return f"{base}?{urlencode(query, safe='/')}" if query else base
