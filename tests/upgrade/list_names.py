"""A script that prints, as JSON, the public names in whichever Twite `PYTHONPATH` leads to."""

import contextlib
import io
import json
import re
import sys
from importlib import import_module
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver


def routes(patterns, prefix="/"):
    for each in patterns:
        route = prefix + re.sub(r"<(\w+:)?\w+>", r"<\1>", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, route)
        else:
            yield route


def help_texts():
    for name, app in get_commands().items():
        yield name, load_command_class(app, name).create_parser("twite", name).format_help()
    for name in ("up", "status", "restart"):
        sys.argv = ["twite", name, "--help"]
        with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
            import_module("twitter.cli").main()
        yield name, text.getvalue()


def flags():
    for command, text in help_texts():
        usage = text.partition("\n\n")[0]
        yield from (f"{command} {flag}" for flag in re.findall(r"(?<![\w-])--?[\w-]+", usage))


def settings(root):
    for package in root.glob("*/__init__.py"):
        if package.parent.name not in ("tests", "bench"):
            for file in package.parent.rglob("*.py"):
                yield from re.findall(r'"(TWITE_[A-Z0-9_]+)"', file.read_text())


if __name__ == "__main__":
    django.setup()
    root = Path(import_module("twitter").__file__).parents[1]
    names = {
        "routes": list(routes(get_resolver().url_patterns)),
        "flags": list(flags()),
        "settings": list(settings(root)),
        "idgen": import_module("idgen").__all__,
    }
    json.dump({"root": str(root), "names": names}, sys.stdout)
