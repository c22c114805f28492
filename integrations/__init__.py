"""For an app's own server: its keys, the accounts that it makes, and its webhooks."""
