"""Reading many things at once, by `?ids=`."""

import msgspec
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from api.http import parsing
from api.http.fields import ID_SCHEMA
from api.v1 import shapes
from core.errors import Code, invalid

MAX_IDS = 100

IDS = OpenApiParameter(
    "ids",
    {"type": "array", "items": ID_SCHEMA, "minItems": 1, "maxItems": MAX_IDS},
    required=True,
    style="form",
    explode=False,
    description="The answer keeps their order, and leaves out repeats and what is hidden from you.",
)


class Tweets(msgspec.Struct):
    data: list[shapes.Tweet]


class Users(msgspec.Struct):
    data: list[shapes.User]


def asked_ids(request: Request) -> list[int]:
    texts = [text.strip() for text in ",".join(request.query_params.getlist("ids")).split(",")]
    if texts == [""] or len(texts) > MAX_IDS:
        raise invalid("ids", f"Give 1 to {MAX_IDS} ids, with commas between them.")
    ids = [each for each in map(parsing.parse_id, texts) if each is not None]
    if len(ids) < len(texts):
        raise invalid("ids", parsing.ID_RULE, code=Code.INVALID_ID)
    return list(dict.fromkeys(ids))
