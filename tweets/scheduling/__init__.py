"""Tweets that are posted later."""
