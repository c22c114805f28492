"""Snowflake ids, their base62 form, and TIDs. What this package exports is public."""

from idgen import base62
from idgen.generator import IdUnavailable, next_id
from idgen.snowflake import EPOCH_MS, MAX_ID, Snowflake
from idgen.tid import Tid, next_tid

__all__ = [
    "EPOCH_MS",
    "MAX_ID",
    "IdUnavailable",
    "Snowflake",
    "Tid",
    "base62",
    "next_id",
    "next_tid",
]
