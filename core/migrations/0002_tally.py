"""`Tally` moves here from `accounts`. Its table stays as it is."""

from django.db import migrations, models

TALLY = migrations.CreateModel(
    name="Tally",
    fields=[
        ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
        ("used", models.IntegerField()),
        ("expires_at", models.DateTimeField(db_index=True)),
    ],
    options={"db_table": "accounts_tally"},
)


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial"), ("accounts", "0004_move_tally")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=[TALLY])]
