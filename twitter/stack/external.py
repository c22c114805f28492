"""Servers that the user supplies. A mistyped URL should fail now, and by its name."""

import ssl

import kombu
import psycopg
import redis
from kombu.exceptions import OperationalError

from twitter import tls
from twitter.stack.errors import StackError

TIMEOUT = 5


def check(setting: str, url: str) -> None:
    try:
        if url.startswith(("postgres://", "postgresql://")):
            psycopg.connect(url, connect_timeout=TIMEOUT).close()
        elif url.startswith(("redis://", "rediss://")):
            with redis.Redis.from_url(tls.explicit(setting, url), socket_timeout=TIMEOUT) as client:
                client.ping()
        elif url.startswith("amqps://"):
            _check_certificate(setting, url)
    except (psycopg.Error, redis.RedisError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        if "CERTIFICATE_VERIFY_FAILED" in reason:
            reason += " For a private CA, add ?ssl_ca_certs=FILE to the URL."
        raise StackError(f"Cannot use the server in {setting}: {reason}") from error


def _check_certificate(setting: str, url: str) -> None:
    """RabbitMQ may be away, as the relay waits for it. Waiting would not mend its certificate."""
    url, options = tls.for_celery(setting, url)
    with kombu.Connection(url, ssl=options, connect_timeout=TIMEOUT) as connection:
        try:
            connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            if isinstance(error.__cause__, ssl.SSLCertVerificationError):
                raise error.__cause__ from None
