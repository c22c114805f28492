from django.contrib.postgres.operations import AddIndexConcurrently, RemoveIndexConcurrently
from django.db import migrations, models
from django.db.models import Q

INDEX = models.Index(
    fields=["author", "id"],
    condition=Q(deleted_at=None) & Q(imported=False) & ~Q(audience="mentioned"),
    name="tweet_in_homes",
)


class Migration(migrations.Migration):
    """Until release 1 has stopped, it builds its homes from `tweet_by_author`."""

    atomic = False
    dependencies = [("tweets", "0007_audiences")]

    operations = [
        AddIndexConcurrently("tweet", INDEX),
        RemoveIndexConcurrently("tweet", "tweet_for_homes"),
    ]
