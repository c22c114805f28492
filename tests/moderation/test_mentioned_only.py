from tests.moderation.desk import report


def test_staff_see_a_mentioned_only_tweet_once_it_is_reported(root, ada, bob):
    above = ada.tweet("in the open")
    secret = ada.tweet("@bob secret", visibility="mentioned", reply_to=above)
    below = ada.tweet("open again", reply_to=secret)
    ada.tweet("@bob unreported", visibility="mentioned", reply_to=secret)
    report(bob, user_id=ada.id)
    pages = [
        *("tweets/", "tweets/?q=@ada", f"tweets/?q={secret}", f"accounts/{ada.id}/"),
        *(f"tweets/{each}/" for each in (above, secret, below)),
    ]

    def showing(words):
        return [p for p in pages if words in root.http.get(f"/admin/{p}", follow=True).text]

    assert showing("@bob secret") == []
    root.http.post(f"/admin/tweets/{secret}/", {"action": "warn", "reason": "To read it."})
    assert "secret" not in root.read("reports/") + root.read("actions/")
    assert ada.get("/v1/notices")["data"] == []
    report(bob, tweet_id=secret)
    assert (showing("@bob secret"), showing("unreported")) == (pages, [])
