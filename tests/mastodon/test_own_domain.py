import pytest


@pytest.fixture(autouse=True)
def on_example_com(settings):
    settings.BASE_URL = "http://example.com"


@pytest.mark.parametrize("acct", ["ada", "@ada", "ada@example.com", "@ADA@Example.COM"])
def test_a_local_address_is_looked_up(ada, acct):
    assert ada.http.get("/api/v1/accounts/lookup", {"acct": acct}).json()["id"] == ada.id


@pytest.mark.parametrize("host", ["example.co", "e", "example.com.au", "example.com:81"])
def test_a_namesake_on_another_server_is_not_the_local_account(ada, host):
    acct = f"ada@{host}"
    assert ada.http.get("/api/v1/accounts/lookup", {"acct": acct}).status_code == 404
    assert ada.http.get("/api/v1/accounts/search", {"q": acct, "resolve": "true"}).json() == []
    assert ada.http.get("/api/v2/search", {"q": acct, "resolve": "true"}).json()["accounts"] == []


def test_a_half_typed_address_is_still_suggested(ada):
    (found,) = ada.http.get("/api/v1/accounts/search", {"q": "ada@exam"}).json()
    assert found["id"] == ada.id
