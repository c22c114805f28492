"""The Mastodon client API: a second face on the services of /v1, with no rules of its own."""
