"""Generated requests, valid and not, against a running stack: no 5xx, nothing off the schema."""

import os
import re
import subprocess
import sys

import httpx

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
# These end the token that the run depends on, so they go last, in a run of their own.
LAST = "^(sign_out|revoke_token)$"


def test_every_answer_keeps_to_the_schema(new_stack, tmp_path):
    stack = new_stack("--demo", env={"TWITE_RATE_LIMITS": "off", "TWITE_CELEBRITY_THRESHOLD": "20"})
    authorization = re.search(r"Bearer [^']+", stack.start().output)[0]

    def home():
        return httpx.get(f"{stack.url}/v1/timeline/home", headers={"Authorization": authorization})

    def run(*selection):
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{stack.url}/v1/schema"),
            f"--header=Authorization: {authorization}",
            f"--checks={','.join(CHECKS)}",
            f"--max-examples={os.environ.get('FUZZ_EXAMPLES', '15')}",
            "--phases=examples,coverage,fuzzing",
            "--suppress-health-check=all",
            "--seed=1",
            *selection,
        ]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stdout + result.stderr

    # Random ids find nothing, so most requests are given ones that exist.
    tweet = next(t for t in home().json()["data"] if t["author"]["username"] == "demo_library")
    real = {"tweet_id": tweet["id"], "user_id": tweet["author"]["id"]}
    (tmp_path / "schemathesis.toml").write_text(
        "".join(f'[dictionaries.{name}]\nvalues = ["{value}"]\n' for name, value in real.items())
        + "[parameters]\n"
        + "".join(
            f'"path.{name}" = {{ dictionary = "{name}", probability = 0.7 }}\n' for name in real
        )
    )
    run(f"--exclude-operation-id-regex={LAST}|^stream$")  # Its answer never ends.
    assert home().status_code == 200
    run(f"--include-operation-id-regex={LAST}")
    assert " ERROR " not in stack.log("web")
