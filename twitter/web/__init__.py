"""The web server of `twite up` and of compose: `python -m twitter.web`."""
