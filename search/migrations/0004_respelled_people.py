from django.db import migrations

# Only of the names that `search_name_letters` changes, so that the others cost nothing more.
INDEX = """
    CREATE INDEX CONCURRENTLY {name} ON accounts_user
    USING gin (search_name_prefixes(username, search_name_letters(display_name)))
    WITH (gin_pending_list_limit = 512)
    WHERE search_name_letters(display_name) <> display_name {condition}
"""


def index(name: str, condition: str = "") -> migrations.RunSQL:
    drop = f"DROP INDEX CONCURRENTLY IF EXISTS {name}"  # An attempt that failed leaves one behind.
    return migrations.RunSQL([drop, INDEX.format(name=name, condition=condition)], drop)


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("search", "0003_keyboards")]

    operations = [
        index("search_respelled_people"),
        index("search_respelled_prominent_people", "AND (verified OR delivery <> 0)"),
    ]
