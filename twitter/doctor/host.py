"""Checks of this host: its packages, its storage and its settings."""

import secrets
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, requires, version

from django.conf import settings
from django.core.files.base import ContentFile
from packaging.requirements import Requirement

from core import disk as disks
from twitter import environment, storages
from twitter.doctor.findings import Finding, advise, require

LEAST_FREE_BYTES = 10**9
SHORTEST_SECRET = 32


def packages() -> Iterator[Finding]:
    unmet = [str(each) for each in map(Requirement, requires("twite") or []) if not _is_met(each)]
    yield require(
        not unmet,
        f"Twite {version('twite')} lacks {', '.join(unmet) or 'no package'}",
        "Run `pip install --requirement requirements.txt`.",
    )


def storage() -> Iterator[Finding]:
    for alias, each in storages.of_users().items():
        mark = secrets.token_hex(8)
        name = each.save(f"doctor-{mark}.txt", ContentFile(mark.encode()))
        try:
            with each.open(name, "rb") as file:
                is_kept = file.read() == mark.encode()
        finally:
            each.delete(name)
        text = f"The {alias} storage {'keeps' if is_kept else 'changes'} what is written"
        yield require(is_kept, text, "Check the disk or the bucket.")


def disk() -> Iterator[Finding]:
    for name, folder in disks.watched(settings.DATA_DIR, settings.MEDIA_ROOT).items():
        free, _ = disks.usage(folder)
        text = f"{folder} has {free / 1e9:,.1f} GB free"
        check = advise if name == "temp" else require  # It is often a small tmpfs.
        yield check(free >= LEAST_FREE_BYTES, text, "Free some space, or enlarge the disk.")


def configuration() -> Iterator[Finding]:
    length = len(environment.text("TWITE_SECRET_KEY", ""))
    yield require(
        length >= SHORTEST_SECRET,
        f"TWITE_SECRET_KEY has {length} characters",
        "Set it, alike on every host, to what `openssl rand -hex 32` prints.",
    )
    if settings.BASE_URL.startswith("https"):  # A public site.
        yield require(
            settings.TRUSTED_PROXIES,
            f"Trusted proxies: {', '.join(map(str, settings.TRUSTED_PROXIES)) or 'none'}",
            "Set TWITE_TRUSTED_PROXIES to the address of the proxy that ends TLS.",
        )
        yield advise(
            settings.EMAIL_HOST,
            f"Mail goes to {settings.EMAIL_HOST or 'the log'}",
            "Set TWITE_SMTP_URL, or nobody can reset a password.",
        )
        yield advise(
            settings.RATE_LIMITS,
            f"Rate limits are {'on' if settings.RATE_LIMITS else 'off'}",
            "Unset TWITE_RATE_LIMITS, or passwords can be guessed at full speed.",
        )


def _is_met(requirement: Requirement) -> bool:
    if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
        return True
    try:
        return requirement.specifier.contains(version(requirement.name), prereleases=True)
    except PackageNotFoundError:
        return False
