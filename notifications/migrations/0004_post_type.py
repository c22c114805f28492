from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0003_poll_type"),
    ]

    operations = [
        migrations.AlterField(
            model_name="notification",
            name="type",
            field=models.TextField(
                choices=[
                    ("mention", "Mention"),
                    ("reply", "Reply"),
                    ("quote", "Quote"),
                    ("retweet", "Retweet"),
                    ("like", "Like"),
                    ("follow", "Follow"),
                    ("follow_request", "Follow Request"),
                    ("moderation", "Moderation"),
                    ("post", "Post"),
                    ("poll", "Poll"),
                ]
            ),
        ),
    ]
