"""The Mastodon client API: it calls the same services as /v1, and has no rules of its own."""
