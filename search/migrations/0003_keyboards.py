from django.db import migrations, models

# `core.text.keyboards.SPELLINGS`, as it was when this was written.
ZEROS = (0x660, 0x6F0, *range(0x966, 0xD67, 0x80), 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0)
DIGITS = "".join(chr(zero + digit) for zero in ZEROS for digit in range(10))
TYPED = "\u06a9\u06aa\u06cc\u0649\u06c1\u06be\u06d5\u0629\u06c3\u0671\u02bb\u02bc" + DIGITS
MEANT = "\u0643" * 2 + "\u064a" * 2 + "\u0647" * 5 + "\u0627" + "''" * 2 + "0123456789" * len(ZEROS)
LONGER = {
    "\u05f0": "\u05d5\u05d5",
    "\u05f1": "\u05d5\u05d9",
    "\u05f2": "\u05d9\u05d9",
    "\u0d7a": "\u0d23\u0d4d",
    "\u0d7b": "\u0d28\u0d4d",
    "\u0d7c": "\u0d30\u0d4d",
    "\u0d7d": "\u0d32\u0d4d",
    "\u0d7e": "\u0d33\u0d4d",
    "\u0d7f": "\u0d15\u0d4d",
    "\u09ce": "\u09a4\u09cd",
    "\u0e40\u0e40": "\u0e41",
    "\u0ec0\u0ec0": "\u0ec1",
}
UNIFIED = f"translate(normalize(name, NFKD), '{TYPED}', '{MEANT}')"
for typed, meant in LONGER.items():
    UNIFIED = f"replace({UNIFIED}, '{typed}', '{meant}')"

LETTERS = f"""
    CREATE FUNCTION search_name_letters(name text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length(name) = length(name) THEN name ELSE normalize({UNIFIED}, NFC) END
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0002_people")]

    operations = [
        migrations.CreateModel(
            name="Refolding",
            fields=[("seen_at", models.DateTimeField(primary_key=True, serialize=False))],
        ),
        migrations.RunSQL([LETTERS], "DROP FUNCTION search_name_letters"),
    ]
