"""Requests to addresses that users give us. `client` is heavy: import it where it is used."""
