"""A small community to look at, made through the same services as any other."""

import random

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management.base import CommandError

from accounts import users
from accounts.auth import browsers
from accounts.cache import viewer_of
from accounts.graph import edges
from accounts.models import User
from transfer.follow_graph import loading
from transfer.follow_graph.edge_list import EdgeList
from tweets import likes, posting
from tweets.drafts import Draft

CELEBRITY = "demo_moon"
PRIVATE = "demo_diary"
READER = "demo_garden"
# Enough for the default threshold. A higher one is not worth a million made-up accounts.
MOST_FANS = 10_000

CAST = {
    READER: ("The Allotment", "Vegetables, weather, and slugs."),
    "demo_bakery": ("Corner Bakery", "Up at four so that you need not be."),
    "demo_library": ("Town Library", "Shh."),
    "demo_ferry": ("Harbour Ferry", "Every half hour, tides permitting."),
    "demo_cat": ("The Library Cat", "Not staff. Management."),
    PRIVATE: ("A Locked Diary", "Followers only."),
    CELEBRITY: ("The Moon", "Just a phase."),
}

# Author, text, and which earlier line it answers or quotes.
SCRIPT: list[tuple[str, str, dict[str, int]]] = [
    (CELEBRITY, "Full tonight. Look up. 🌕 #nightsky", {}),
    ("demo_ferry", "This is why the 6:30 is late. #nightsky", {"quote_of": 0}),
    (CELEBRITY, "@demo_ferry I only pull. The sea makes its own choices.", {"reply_to": 1}),
    ("demo_bakery", "Cardamom buns are out. There are 40. There were 48. #bread", {}),
    (
        "demo_library",
        "@demo_bakery Two, please, and no crumbs in the atlases. #bread",
        {"reply_to": 3},
    ),
    (READER, "First tomato of the year! It is the size of a pea. #garden", {}),
    ("demo_bakery", "@demo_garden We will need about 900 more for the tart.", {"reply_to": 5}),
    ("demo_cat", "Sat on the returns today. Nothing has been returned.", {}),
    ("demo_library", "A statement from management:", {"quote_of": 7}),
    (PRIVATE, "I ate the eight buns.", {}),
    ("demo_library", "How to lose an afternoon, in three steps. 1. Ask for one book.", {}),
    ("demo_library", "2. Notice the book beside it.", {"reply_to": 10}),
    ("demo_library", "3. We close at six. #books", {"reply_to": 11}),
    ("demo_ferry", "Seals off the north pier, and no tickets between them. #harbour", {}),
    (READER, "Slugs 12, lettuces 0. Tactics welcome: https://example.org/slugs", {}),
    ("demo_cat", "@demo_garden Have you tried staring at them?", {"reply_to": 14}),
    (CELEBRITY, "月が綺麗ですね, they tell me. Thank you.", {}),
    ("demo_bakery", "Tomorrow: rye, seeded rye, and a rye that went its own way. #bread", {}),
]


def build(password: str) -> dict[str, int]:
    """Make the community, or finish it, and give its accounts this password. Returns their ids."""
    ids = {name: _account(name, password) for name in CAST}
    if User.objects.get(id=ids[CELEBRITY]).verified:
        return ids
    for source in ids.values():
        for target in ids.values():
            if source != target:
                edges.follow(source, target)
    users.update(ids[PRIVATE], protected=True)
    _add_fans()
    _play_script(ids)
    users.update(ids[CELEBRITY], verified=True)  # Last, as it marks the community as complete.
    return ids


def _account(name: str, password: str) -> int:
    display_name, bio = CAST[name]
    email = f"{name}@twite.invalid"
    user = User.objects.named(name).first() or users.insert(
        name, email=email, bio=bio, in_directory=name != PRIVATE
    )
    if user.email != email:
        raise CommandError(f"The demo needs the name {name}, which a real account has.")
    users.update(user.id, display_name=display_name, password=make_password(password))
    browsers.sign_out_everywhere(user.id)
    return user.id


def _add_fans() -> None:
    count = min(settings.CELEBRITY_THRESHOLD, MOST_FANS)
    fans = EdgeList([CELEBRITY, *(f"demo_fan{number}" for number in range(1, count + 1))])
    fans.followers.extend(range(1, count + 1))
    fans.followees.extend([0] * count)
    loading.load(fans, lambda done: None)


def _play_script(ids: dict[str, int]) -> None:
    rng = random.Random(0)
    posted: list[int] = []
    for line, (author, text, links) in enumerate(SCRIPT):
        linked = {name: posted[earlier] for name, earlier in links.items()}
        draft = Draft(text=text, reply_to=linked.get("reply_to"), quote_of=linked.get("quote_of"))
        posted.append(posting.post(viewer_of(ids[author]), draft, idempotency_key=f"demo {line}"))
        likers = rng.sample([name for name in CAST if name != author], rng.randint(1, 4))
        for name in likers:
            likes.like(viewer_of(ids[name]), posted[-1])
        if len(likers) == 4 and author != PRIVATE:
            posting.retweet(viewer_of(ids[likers[0]]), posted[-1])
