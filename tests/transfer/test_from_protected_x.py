"""The tweets of an account that was protected on X do not become public here."""

import pytest

from tests.transfer.archives import archive, bring, script, texts, tweet

MAY, JUNE = "2023-05-01T12:00:00.000Z", "2023-06-01T12:00:00.000Z"


@pytest.mark.parametrize(
    ("changes", "is_protected"),
    [
        ([], False),
        ([("Protect", JUNE), ("Unprotect", MAY)], True),
        ([("Unprotect", JUNE), ("Protect", MAY)], False),
        ([("Protect", None), ("Unprotect", JUNE)], True),
    ],
)
def test_the_last_change_of_protection_holds(ada, changes, is_protected):
    history = [{"protectedHistory": {"action": what, "protectedAt": at}} for what, at in changes]
    files = {"data/protected-history.js": script("window.YTD.protected_history.part0", history)}
    content, before = archive(tweet(1), files=files), ada.get("/v1/users/me")
    bring(ada, content, dry_run="true")
    assert not ada.get("/v1/users/me")["protected"]
    bring(ada, content)
    after = ada.get("/v1/users/me")
    assert (after["protected"], after["display_name"]) == (is_protected, before["display_name"])
    assert texts(ada) == ["hello"]
