"""Private notes on accounts. Only its writer sees a note, as part of the relationship."""

from accounts import access
from accounts.preferences.models import Note
from accounts.preferences.writing import changing, check_count, checked_text
from core.text.normalization import is_blank

MAX_NOTE = 2_000
MAX_NOTES = 5_000


def write(user_id: int, target_id: int, text: str) -> None:
    """A blank text removes the note."""
    access.profile(target_id)
    own = Note.objects.filter(user_id=user_id)
    with changing(user_id):
        if is_blank(text):
            own.filter(target_id=target_id).delete()
        else:
            fields = {"text": checked_text("note", text, MAX_NOTE)}
            Note.objects.update_or_create(user_id=user_id, target_id=target_id, defaults=fields)
            check_count(own, MAX_NOTES, "note", "notes")
