"""The accounts that the drill acts as."""

from dataclasses import dataclass

# They never follow, unfollow or block. A follow rebuilds a window, which would mend its holes.
STEADY = ("early1", "early2", "late1", "late2")
RESTLESS = ("ada", "bob", "cy", "dee", "eve")
ORDINARY = STEADY + RESTLESS
# Silent followers: enough for a fan-out of two pages, and for a celebrity by the default threshold.
CROWDS = {"popular": 9_000, "star": 10_000}
EVERYONE = (*ORDINARY, *CROWDS)
SPARE_TOKENS = 200

_COLUMNS = """
    SELECT string_agg(quote_ident(column_name), ', ') FROM information_schema.columns
    WHERE table_name = 'accounts_user' AND is_generated = 'NEVER'
"""
# Copies of one account, whatever columns it has. Signing up so many would take minutes.
_ADD_CROWD = """
    INSERT INTO accounts_user ({columns})
    SELECT {columns} FROM (
        SELECT copy.* FROM accounts_user model, generate_series(1, %(size)s) n,
            jsonb_populate_record(
                model, jsonb_build_object('id', n, 'username', 'crowd' || n, 'email', '')
            ) copy
        WHERE model.username = 'ada'
    ) copies
"""
_FOLLOW = [
    """INSERT INTO accounts_follow (source_id, target_id)
       SELECT n, %(id)s FROM generate_series(1, %(size)s) n""",
    "UPDATE accounts_user SET following_count = following_count + 1 WHERE id <= %(size)s",
    "UPDATE accounts_user SET follower_count = follower_count + %(size)s WHERE id = %(id)s",
]


@dataclass(frozen=True)
class Account:
    id: int
    token: str


def sign_up(client):
    accounts = {}
    for name in EVERYONE:
        form = {"username": name, "email": f"{name}@example.com", "password": "a drill, no more"}
        made = client.insist("POST", "/v1/users", body=form, expect=[201]).body
        accounts[name] = Account(int(made["user"]["id"]), made["token"])
    return accounts


def connect(writer, machine):
    """The early readers come before the crowds in a fan-out, and the late ones after."""
    # New accounts may post less than the drill does.
    machine.sql("UPDATE accounts_user SET created_at = created_at - interval '1 year'")
    ((columns,),) = machine.sql(_COLUMNS)
    machine.sql(_ADD_CROWD.format(columns=columns), size=max(CROWDS.values()))
    for author, size in CROWDS.items():
        for reader in STEADY[:2]:
            writer.set_follow(reader, author, True)
        for statement in _FOLLOW:
            machine.sql(statement, id=writer.accounts[author].id, size=size)
        for reader in STEADY[2:] + RESTLESS[:3]:
            writer.set_follow(reader, author, True)
    for i, reader in enumerate(ORDINARY):
        for author in {"ada", *ORDINARY[i % 2 :: 2]} - {reader}:
            writer.set_follow(reader, author, True)
    machine.sql("ANALYZE")
