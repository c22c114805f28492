from accounts import standing


def test_many_are_read_in_order_without_what_is_hidden(ada, bob, cy, person):
    one, two, hidden = bob.tweet(), ada.tweet(), person(protected=True).tweet()
    ada.follow(bob), standing.suspend(int(cy.id))
    tweets, users = [two, hidden, "5", one, two], [bob.id, cy.id, "5", ada.id]

    def read(path, ids):
        return ada.get(f"/v1/{path}", ids=",".join(ids))["data"]

    assert (
        [t["id"] for t in read("tweets", tweets)]
        == ada.app.ids("statuses", id=tweets)
        == [two, one]
    )
    assert [u["id"] for u in read("users", users)] == [bob.id, ada.id]
    assert ada.app.ids("accounts", id=users) == [bob.id, ada.id]
    found = [(each["id"], each["following"]) for each in read("relationships", users)]
    assert found == [(bob.id, True), (ada.id, False)]
    assert len(read("tweets", [one] * 100)) == 1
    for bad in (None, "", "1,,2", "x", ",".join([one] * 101)):
        assert "ids" in ada.get("/v1/tweets", ids=bad, status=400)["errors"]
