import json
import subprocess
import sys
from ipaddress import ip_network

import django.test
import pytest
from django.http import HttpResponse

from api.http.proxies import believe_trusted_proxies
from tests.stack.harness import ROOT, TWITE
from tests.stack.throwaway import neutral_environment

HTTPS = {"TWITE_BASE_URL": "https://twite.example", "TWITE_TRUSTED_PROXIES": "10.0.0.0/8, ::1"}


@pytest.mark.parametrize(
    ("peer", "forwarded", "believed"),
    [
        ("192.0.2.9", "192.0.2.1", ("192.0.2.9", "http")),
        ("10.0.0.1", "192.0.2.1", ("192.0.2.1", "https")),
        ("::ffff:10.0.0.1", "192.0.2.1:4711", ("192.0.2.1", "https")),
        ("10.0.0.1", "198.51.100.1, 192.0.2.1, 10.0.0.2", ("192.0.2.1", "https")),
        ("10.0.0.1", "[2001:db8::1]:443", ("2001:db8::1", "https")),
        ("10.0.0.1", "192.0.2.1, unknown", ("10.0.0.1", "https")),
    ],
)
def test_only_what_a_trusted_proxy_wrote_is_believed(settings, rf, peer, forwarded, believed):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    request = rf.get("/", REMOTE_ADDR=peer, headers=headers)
    believe_trusted_proxies(lambda request: HttpResponse())(request)
    assert (request.META["REMOTE_ADDR"], request.scheme) == believed


def test_a_forged_header_buys_no_fresh_limit(stranger):
    answers = [
        stranger.send("get", "/v1/users/1", headers={"X-Forwarded-For": f"192.0.2.{n}"})
        for n in range(2)
    ]
    assert [answer["X-RateLimit-Remaining"] for answer in answers] == ["1199", "1198"]


def test_pages_get_the_browser_s_middleware_and_the_api_does_not(servers):
    http = django.test.Client()
    assert http.get("/reset-password")["X-Frame-Options"] == "DENY"
    assert "X-Frame-Options" not in http.get("/v1/users/1")


def run(*command, **env):
    env = neutral_environment() | {"TWITE_DATA_DIR": "/nonexistent"} | env
    return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=60)


def test_the_deployment_check_is_clean_with_an_https_base_url():
    result = run(*TWITE, "check", "--deploy", "--fail-level=WARNING", **HTTPS)
    assert result.returncode == 0, result.stderr


_PROBES = """
import json, django, django.test
django.setup()
def get(path, peer="192.0.2.1", **headers):
    answer = django.test.Client(REMOTE_ADDR=peer).get(path, headers=headers)
    return [answer.status_code, answer.get("Location"), "Strict-Transport-Security" in answer]
print(json.dumps([
    get("/healthz"),
    get("/v1/nothing", host="elsewhere.example"),
    get("/v1/nothing", "10.0.0.1", x_forwarded_proto="https"),
    get("/v1/nothing", x_forwarded_proto="https"),
]))
"""


def test_with_an_https_base_url_only_probes_are_served_in_the_clear():
    result = run(sys.executable, "-c", _PROBES, DJANGO_SETTINGS_MODULE="twitter.settings", **HTTPS)
    assert json.loads(result.stdout) == [
        [200, None, False],
        [301, "https://twite.example/v1/nothing", False],
        [404, None, True],
        [400, None, False],  # A proxy that is not listed: a redirect would loop.
    ]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TWITE_TRUSTED_PROXIES", "proxy.example"),
        ("TWITE_SMTP_URL", "smtp:no-host"),
        ("TWITE_MAIL_FROM", "nobody"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    assert f"{name} must" in run(sys.executable, "-m", "twitter.settings", **{name: value}).stderr
