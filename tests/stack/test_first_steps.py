"""An app maker's first ten minutes, on a real stack: /v1/docs, a generated client, the tutorial."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.media import samples
from tests.moderation.test_in_a_browser import CHROMIUM, FLAGS
from tests.stack.harness import ROOT, TWITE, Stack
from tests.stack.throwaway import neutral_environment
from twitter.stack.ports import free_port

BIN = Path(sys.executable).parent
JSON = "application/json"


@pytest.fixture(scope="module")
def stack():
    with Stack() as running:
        yield running


def shell(markdown, folder, **env):
    """Run a page's shell blocks in turn. Nothing that they start outlives them."""
    script = "\n".join(re.findall(r"```sh\n(.*?)```", markdown, re.DOTALL))
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(
            ["bash", "-ec", script],
            cwd=folder,
            env=neutral_environment() | env,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    with suppress(subprocess.TimeoutExpired):
        process.wait(60)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    printed = (folder / "output").read_text()
    assert process.wait() == 0, printed
    return printed


def test_the_shell_example_of_the_docs(stack, tmp_path):
    introduction = httpx.get(f"{stack.url}/v1/schema").json()["info"]["description"]
    assert introduction.startswith("## Get a token")
    assert '{"data":[{' in shell(introduction, tmp_path)


@pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on PATH")
def test_the_first_steps_of_the_docs_in_a_browser(stack, tmp_path):
    def execute(operation):
        block = page.locator(f"#operations-start_here-{operation}")
        block.locator(".opblock-summary-control").click()
        with page.expect_response(
            lambda response: response.request.resource_type == "fetch"
        ) as got:
            block.get_by_role("button", name="Execute").click()
        assert got.value.ok, got.value.text()
        expect(block.locator(".live-responses-table")).to_be_visible()
        page.screenshot(path=tmp_path / f"{operation}.png")
        return got.value.json()

    example = httpx.get(f"{stack.url}/v1/schema").json()["paths"]["/v1/users"]["post"]
    # The shell example may have made the account already.
    httpx.post(f"{stack.url}/v1/users", json=example["requestBody"]["content"][JSON]["example"])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS).new_page()
        page.goto(f"{stack.url}/v1/docs")
        expect(page.get_by_role("heading", name="Get a token")).to_be_visible(timeout=30_000)
        page.screenshot(path=tmp_path / "top.png")
        token = execute("sign_in")["token"]
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".auth-container input").first.fill(token)
        page.locator(".auth-container button.authorize").first.click()
        page.locator(".auth-container button.btn-done").first.click()
        posted = execute("post_tweet")
        assert execute("home_timeline")["data"][0]["id"] == posted["id"]


def test_a_generated_client_does_a_round(stack, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"post_hooks": []}))  # Only formatters.
    url = f"{stack.url}/v1/schema"
    generate = "generate --meta=none --output-path=twite_client --config=config.json"
    subprocess.run(
        [BIN / "openapi-python-client", *generate.split(), "--fail-on-warning", "--url", url],
        cwd=tmp_path,
        check=True,
    )
    (picture := tmp_path / "weir.jpg").write_bytes(samples.photo())
    script = Path(__file__).with_name("generated_round.py")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-P", script, stack.url, picture], env=env, check=True, timeout=60
    )


def test_the_tutorial(stack, tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    for name, source in re.findall(r"Save this as `(\S+)`.*?```python\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(source)
    for name, command in {"bin/twite": TWITE, ".venv/bin/python": [sys.executable]}.items():
        (program := tmp_path / name).parent.mkdir(parents=True)
        program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        program.chmod(0o755)
    printed = shell(
        page, tmp_path, TWITE=stack.url, TWITE_DATA_DIR=str(stack.data_dir), PORT=str(free_port())
    )
    assert re.search("You rolled a [1-6]\n", printed)
    assert "<b>Rose</b> The tulips are up\n" in printed
    assert "Traceback" not in printed
