"""The public pages of tweets, profiles and hashtags."""

from pages.profiles import profile
from pages.tags import tag
from pages.threads import status, tweet

__all__ = ["profile", "status", "tag", "tweet"]
