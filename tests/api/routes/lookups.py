from tests.api.routes import PUBLIC, SIGNED_IN, Row

ROWS = [
    Row("GET /v1/tweets", PUBLIC, path="/v1/tweets?ids={tweet_id}"),
    Row("GET /v1/users", PUBLIC, path="/v1/users?ids={user_id}"),
    Row("GET /v1/relationships", SIGNED_IN, path="/v1/relationships?ids={user_id}"),
]
