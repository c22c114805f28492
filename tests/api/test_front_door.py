"""What happens before Django's test client would begin, and the routes that are no `View`."""

import json
from io import BytesIO

import pytest
from django.test import RequestFactory
from drf_spectacular.generators import SchemaGenerator

from tests.jobs import drain
from twitter.wsgi import application


def get_through_wsgi(path, query, content_type):
    environ = RequestFactory().get(path).environ
    environ |= {"QUERY_STRING": query, "CONTENT_TYPE": content_type, "wsgi.input": BytesIO()}
    statuses = []
    body = b"".join(application(environ, lambda status, headers: statuses.append(status)))
    return int(statuses[0][:3]), json.loads(body)


@pytest.mark.parametrize(
    "parameter",
    ["charset=hex", "charset=idna", "charset=undefined", "charset=latin-1", "x*=nonsense''%ff"],
)
def test_a_query_is_utf_8_whatever_the_content_type_says(ada, parameter):
    tweet = ada.tweet("東京")
    drain()
    content_type = f"application/json; {parameter}"
    status, page = get_through_wsgi("/v1/search", "q=%E6%9D%B1%E4%BA%AC", content_type)
    assert (status, [each["id"] for each in page["data"]]) == (200, [tweet])


def test_the_schema_is_not_worked_out_again_for_each_request(stranger, monkeypatch):
    first = stranger.http.get("/v1/schema")
    monkeypatch.delattr(SchemaGenerator, "get_schema")
    assert stranger.http.get("/v1/schema").content == first.content
    assert "/v1/tweets" in first.json()["paths"]
