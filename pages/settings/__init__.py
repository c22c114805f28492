"""A member's settings, under /settings. Each page parses a form and calls a service."""
