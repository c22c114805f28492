"""The event feed: what has happened on the site, in one order, for an app's own server."""
