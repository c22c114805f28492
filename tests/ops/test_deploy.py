"""The files that operators copy."""

import re
import shutil
import subprocess

import pytest
import yaml

from tests.stack.harness import ROOT

DEPLOY = ROOT / "deploy"


def load(path):
    return yaml.safe_load(path.read_text())


@pytest.mark.scale
@pytest.mark.parametrize(
    "arguments",
    [
        "check rules alerts.yml",
        "test rules alerts.test.yml",
        "check config --syntax-only prometheus.yml",
    ],
)
def test_promtool_accepts(arguments):
    assert shutil.which("promtool"), "Install promtool: Debian's `prometheus` package has it."
    subprocess.run(["promtool", *arguments.split()], cwd=DEPLOY, check=True)


def test_every_alert_is_tested_explained_and_about_metrics_that_exist():
    (group,) = load(DEPLOY / "alerts.yml")["groups"]
    tests = load(DEPLOY / "alerts.test.yml")["tests"]
    fired = {c["alertname"] for t in tests for c in t["alert_rule_test"] if "exp_alerts" in c}
    source = (ROOT / "core/metrics.py").read_text() + (ROOT / "api/metrics.py").read_text()
    for rule in group["rules"]:
        assert rule["alert"] in fired
        assert f"`{rule['alert']}`" in (ROOT / "docs/operations.md").read_text()
        for name in re.findall(r"twite_\w+", rule["expr"]):
            assert f'"{re.sub("_(total|bucket)$", "", name)}"' in source


def test_compose_checks_every_service_and_passes_every_setting():
    services = load(ROOT / "docker-compose.yml")["services"]
    assert {name for name, each in services.items() if "healthcheck" not in each} == {"migrate"}
    read = {name for path in ROOT.glob("twitter/*.py") for name in _settings_in(path)}
    assert "TWITE_SIGNUP" in read
    assert read - set(services["web"]["environment"]) - _settings_in(ROOT / "Dockerfile") == set()


def test_compose_publishes_only_nginx_with_the_launchers_configuration():
    services = load(ROOT / "docker-compose.yml")["services"]
    assert [name for name, each in services.items() if "ports" in each] == ["proxy"]
    included = re.findall(r"include (\S+);", (ROOT / "twitter/stack/nginx.conf").read_text())
    written = re.findall(r"> (\S+\.conf)", services["proxy"]["entrypoint"][-1])
    assert sorted(written) == sorted([*included, "nginx.conf"])


def test_caddy_takes_no_host_out_for_a_failed_request_or_for_postgres():
    directives = re.sub("#.*", "", (DEPLOY / "Caddyfile").read_text())
    assert not re.search("fail_duration|readyz", directives)


def _settings_in(path):
    return set(re.findall(r"TWITE_[A-Z0-9_]+", path.read_text()))
