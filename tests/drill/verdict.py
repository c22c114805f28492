"""The requirements, and the table."""

SLOWEST_WITHOUT_REDIS = 2
RECOVERY_AFTER_REDIS = 10
RECOVERY = 30

_COLUMNS = "| {:<29} | {:>6} | {:>7} | {:>5} | {:>7} | {:>12} |"
HEADING = "\n".join(
    [
        _COLUMNS.format("Fault", "Served", "Refused", "Wrong", "Slowest", "Recovered in"),
        _COLUMNS.format("-" * 29, *("-" * width + ":" for width in (5, 6, 4, 6, 11))),
    ]
)


def row(fault, tally):
    recovery = "never" if tally.recovery is None else f"{tally.recovery:.1f} s"
    counts = tally.served, tally.refused, len(tally.wrong)
    return _COLUMNS.format(fault.title, *counts, f"{tally.slowest:.2f} s", recovery)


def failures(fault, tally):
    yield from dict.fromkeys(tally.wrong)
    if tally.unavailable and not fault.may_refuse:
        yield f"{tally.unavailable} requests got 503"
    if tally.unanswered and not fault.may_cut:
        yield f"{tally.unanswered} requests got no answer"
    if tally.slowest > (SLOWEST_WITHOUT_REDIS if fault.hits_redis else fault.slowest):
        yield f"{tally.slowest_request} took {tally.slowest:.2f} s"
    allowed = RECOVERY_AFTER_REDIS if fault.hits_redis else RECOVERY
    if tally.recovery is None or tally.recovery > allowed:
        yield f"Homes were not all right within {allowed} s"


def post_mortem(tally, stack):
    """What would explain a round that could not finish, as the logs go with the stack."""
    ending = stack.process.poll()
    launcher = "The launcher runs" if ending is None else f"The launcher exited with {ending}"
    texts = {
        f"{tally.refused} requests were refused, the last with": tally.last_refusal,
        f"{launcher}, and last said": stack.output,
        **{f"{name}.log ends": stack.log(name) for name in ("web", "postgres")},
    }
    return "\n".join(
        "\n  ".join([f"{heading}:", *text.splitlines()[-8:]]) for heading, text in texts.items()
    )
