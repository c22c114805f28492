from accounts import deletion
from accounts.models import User
from blocklist import terms
from tests.jobs import drain
from tests.transfer import archives


def featured(reader, account):
    found = reader.get(f"accounts/{account.id}/featured_tags")
    return [(each["name"], each["statuses_count"]) for each in found]


def test_a_profile_features_hashtags_and_counts_their_public_tweets(ada, bob, anyone):
    ada.tweet("#cafe"), ada.tweet("#cafe", visibility="followers"), bob.tweet("#cafe"), drain()
    made = ada.app.post("featured_tags", {"name": "#Café"})
    assert ada.app.post("tags/CAFE/feature")["featuring"]
    ada.app.post("tags/tea/feature")
    assert featured(anyone, ada) == [("Café", "1"), ("tea", "0")]
    ada.edit(protected=True)
    assert featured(bob.app, ada) == []
    ada.app.delete(f"featured_tags/{made['id']}")
    assert not ada.app.post("tags/tea/unfeature")["featuring"]
    assert ada.app.get("featured_tags") == []
    assert [each["name"] for each in ada.app.get("featured_tags/suggestions")] == ["cafe"]


def test_they_are_checked_limited_exported_and_erased(ada, bob):
    terms.term("word", "zebra").save()
    for name in ("zebra", "two words", ""):
        ada.app.post("featured_tags", {"name": name}, status=422)
    statuses = [ada.app.send("post", f"tags/t{n}/feature").status_code for n in range(11)]
    assert statuses == [200] * 10 + [422]
    archives.bring(bob, archives.take(ada))
    assert featured(ada.app, bob) == featured(bob.app, ada) != []
    deletion.delete(int(ada.id))
    assert User.objects.get(id=ada.id).featured_tags == []
