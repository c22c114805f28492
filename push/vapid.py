"""The site's key pair, by which a push service knows who is sending (RFC 8292)."""

import base64

from push.models import ServerKey


def server_key() -> ServerKey:
    """Made on first use. It is in Postgres, so every host and every backup has the same."""
    if found := ServerKey.objects.filter(id=1).first():
        return found
    from push import encryption

    return ServerKey.objects.get_or_create(id=1, defaults=encryption.new_key_pair())[0]


def public_key() -> str:
    """With its padding, as Mastodon gives it."""
    return base64.urlsafe_b64encode(server_key().public).decode()
