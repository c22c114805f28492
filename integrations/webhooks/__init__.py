"""Sending the event feed to URLs that a server has registered."""
