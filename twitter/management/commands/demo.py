import secrets
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from accounts.auth import tokens
from twitter import demo


class Command(BaseCommand):
    help = "Add a small community with a celebrity, and print how to sign in. Safe to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        password = secrets.token_hex(6)  # Never a known one: a demo may be left on a real server.
        ids = demo.build(password)
        token = tokens.issue(ids[demo.READER], name="twite demo")
        self.stdout.write(
            f"Demo accounts: {', '.join(ids)}\n"
            f"Their password: {password}\n"
            f"Sign in as {demo.READER} at {settings.BASE_URL}/auth/sign_in\n"
            f"The API in a browser: {settings.BASE_URL}/v1/docs\n"
            f"The home of {demo.READER}, with the celebrity {demo.CELEBRITY} merged in:\n"
            f"  curl -H 'Authorization: Bearer {token}' {settings.BASE_URL}/v1/timeline/home"
        )
