"""Servers that the user supplies. A mistyped URL should fail now, and by its name."""

import psycopg
import redis

from twitter.stack.errors import StackError

TIMEOUT = 5


def check(setting: str, url: str) -> None:
    try:
        if url.startswith(("postgres://", "postgresql://")):
            psycopg.connect(url, connect_timeout=TIMEOUT).close()
        elif url.startswith(("redis://", "rediss://")):
            with redis.Redis.from_url(url, socket_timeout=TIMEOUT) as client:
                client.ping()
    except (psycopg.Error, redis.RedisError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise StackError(f"Cannot use the server in {setting}: {reason}") from error
