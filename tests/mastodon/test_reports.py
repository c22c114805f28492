from moderation.models import Report


def filed():
    return list(Report.objects.order_by("id").values_list("case__tweet_id", "reason", "comment"))


def test_each_status_is_reported_on_its_own(ada, bob):
    first, second = bob.tweet(), bob.tweet()
    form = {"account_id": bob.id, "status_ids[]": [first, second], "category": "legal"}
    report = ada.app.post("reports", form | {"comment": "Stolen", "forward": 1}, encoding="form")
    assert (report["status_ids"], report["target_account"]["id"]) == ([first, second], bob.id)
    assert filed() == [(int(first), "illegal", "Stolen"), (int(second), "illegal", "Stolen")]


def test_an_account_is_reported_without_statuses(ada, bob):
    assert ada.app.post("reports", {"account_id": bob.id})["category"] == "other"
    assert filed() == [(None, "other", "")]


def test_a_bad_report_files_nothing(ada, bob, cy):
    own = bob.tweet()
    for fault, status in (
        ({"status_ids": [own, cy.tweet()]}, 422),
        ({"status_ids": [own, "1"]}, 404),
        ({"category": "dull"}, 422),
        ({"account_id": None}, 422),
    ):
        ada.app.post("reports", {"account_id": bob.id} | fault, status=status)
    assert filed() == []
