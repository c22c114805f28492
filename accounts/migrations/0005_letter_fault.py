from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_move_tally")]

    operations = [
        migrations.AddField(
            model_name="letter", name="fault", field=models.TextField(db_default="")
        ),
    ]
