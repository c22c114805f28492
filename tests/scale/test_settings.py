"""These need no server, so plain `bin/test` runs them."""

import subprocess
import sys

import pytest

from tests.stack.harness import ROOT, TWITE
from tests.stack.throwaway import neutral_environment
from twitter import engines

CDN = {"TWITE_MEDIA_URL": "https://cdn.example.com"}
FIRST = {
    "TWITE_REGION_PRIMARY_URL": "https://a",
    "TWITE_REGION_PRIMARY_DATABASE_URL": "postgres://u:secret@a/b",
}


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"TWITE_REPLICA_URLS": "postgres://a/b, u:secret@c"}, "TWITE_REPLICA_URLS must list"),
        ({"DATABASE_URL": "postgres://u:secret@a:5432,b:x/c"}, "DATABASE_URL must be a valid"),
        ({"TWITE_SEARCH_ENGINE": "opensearch"}, "needs TWITE_OPENSEARCH_URL"),
        ({"TWITE_OPENSEARCH_ALIAS": "tweets*"}, "TWITE_OPENSEARCH_ALIAS must"),
        ({"TWITE_S3_PUBLIC_BUCKET": "a", "TWITE_S3_BUCKET": "b"}, "needs TWITE_MEDIA_URL"),
        ({"TWITE_S3_PUBLIC_BUCKET": "a", "TWITE_S3_BUCKET": "a", **CDN}, "must differ"),
        ({"TWITE_S3_SECRET_KEY": "secret"}, "needs TWITE_S3_ACCESS_KEY"),
        ({"TWITE_REGION": "Far East"}, "TWITE_REGION must"),
        ({"TWITE_REGION_PRIMARY_URL": "https://a"}, "Set both TWITE_REGION_PRIMARY_URL and"),
        (FIRST | {"TWITE_REGION_PRIMARY_URL": "https://a/b"}, "must end with its host or port"),
        (FIRST, "needs TWITE_REGION and DATABASE_URL and TWITE_SECRET_KEY and TWITE_BASE_URL and"),
    ],
)
def test_a_bad_setting_is_refused_by_name(env, message):
    result = subprocess.run(
        [*TWITE, "check"], env=neutral_environment() | env, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert message in result.stderr
    assert "secret" not in result.stderr


@pytest.mark.parametrize(
    ("hosts", "ports"),
    [("a,b", ""), ("a:1,b:2", "1,2"), ("a,b:2", "5432,2"), ("a:1,b", "1,5432")],
)
def test_each_host_of_a_failover_url_keeps_its_port(monkeypatch, hosts, ports):
    monkeypatch.setenv("DATABASE_URL", f"postgres://u:p@{hosts}/c?target_session_attrs=read-write")
    database = engines.primary()
    assert (database["HOST"], database["PORT"]) == ("a,b", ports)
    assert database["OPTIONS"]["target_session_attrs"] == "read-write"


def test_no_engines_library_is_loaded_unless_it_is_configured():
    script = "import sys, twitter.wsgi, twitter.urls, twitter.subscriptions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "search.engines" in loaded
    assert not {"boto3", "botocore", "storages", "search.backends.opensearch"} & set(loaded)
