"""Using a real stack over HTTP."""

import json

import httpx
from prometheus_client.parser import text_string_to_metric_families


def visitor(stack, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=stack.url, headers=headers, trust_env=False, timeout=60)


def join(stack, name):
    """Sign up, and return the token."""
    account = {"username": name, "email": f"{name}@example.com", "password": "three red kites"}
    with visitor(stack) as http:
        return http.post("/v1/users", json=account).raise_for_status().json()["token"]


def credentials(stack):
    return json.loads((stack.data_dir / "credentials.json").read_text())


def scrape(stack):
    with visitor(stack, credentials(stack)["metrics_token"]) as http:
        return Samples(http.get("/metrics").raise_for_status().text)


class Samples:
    def __init__(self, text):
        self.text = text
        self.all = [s for family in text_string_to_metric_families(text) for s in family.samples]

    def total(self, name, **labels):
        return sum(
            s.value for s in self.all if s.name == name and labels.items() <= s.labels.items()
        )
