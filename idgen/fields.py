from django.db import models

from idgen import next_id


class SnowflakeField(models.BigIntegerField):
    """A primary key that is generated on saving, so that making an instance needs no database."""

    def get_pk_value_on_save(self, instance: models.Model) -> int:
        return next_id()
