"""Tokens, invite codes and the keys in mailed links are stored only as hashes."""

import hashlib

# No access token starts so: it has one underscore before its secret of 43 characters.
SERVER_KEY_PREFIX = "twite_server_"


def digest(key: str) -> str:
    """SHA-256 is enough, and quick: a key is at least 128 random bits, not a password."""
    return hashlib.sha256(key.encode()).hexdigest()
