"""Language tags: a code from ISO 639, then perhaps a script and a region, as in BCP 47."""

import re

RULE = "This must be a language code, such as en, pt-BR or zh-Hant."

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?", re.I | re.A)


def parse(written: str) -> str | None:
    """The tag in its usual case, or None if it is not one."""
    if not (match := _TAG.fullmatch(written)):
        return None
    language, script, region = match.groups("")
    return "-".join(filter(None, (language.lower(), script.title(), region.upper())))
