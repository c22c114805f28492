"""The rules of a tweet's text: its normal form, its length and its entities.

Pure Python, with no Django and no database. All of it takes time linear in the text.
"""

from core.text.normalization import is_blank, normalize
from tweets.text.entity import Entities, Entity
from tweets.text.extraction import extract
from tweets.text.length import (
    MAX_CODE_POINTS,
    MAX_LENGTH,
    mastodon_length,
    max_code_points,
    weighted_length,
)
from tweets.text.urls import absolute_url

__all__ = [
    "MAX_CODE_POINTS",
    "MAX_LENGTH",
    "Entities",
    "Entity",
    "absolute_url",
    "extract",
    "is_blank",
    "mastodon_length",
    "max_code_points",
    "normalize",
    "weighted_length",
]
