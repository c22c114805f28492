"""The routes under /v1/server, which an app's own server calls with its key."""
