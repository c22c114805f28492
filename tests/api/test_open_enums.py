import json


def test_no_response_has_a_closed_enum(stranger):
    schemas = json.loads(stranger.http.get("/v1/schema").content)["components"]["schemas"]
    responses = {name: each for name, each in schemas.items() if not name.endswith("Request")}
    assert '"enum"' not in json.dumps(responses)
    kind = responses["Media"]["properties"]["type"]
    assert (kind["type"], kind["x-extensible-enum"]) == ("string", ["gif", "image", "video"])
