"""Letters that one keyboard types in place of another's, and that Unicode keeps apart.

Folded text is stored. So a change here needs `search.refolding` to run again, and a new version of
the SQL function `search_name_letters`, which does the same for people's names.
"""

import re

# Of Arabic, Persian, the scripts of India, Thai, Lao, Tibetan, Burmese and Khmer.
_ZEROS = (0x660, 0x6F0, *range(0x966, 0xD67, 0x80), 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0)

SPELLINGS = {
    # Persian, Urdu, Kurdish and Sindhi keyboards, and Arabic ones.
    **dict.fromkeys("\u06a9\u06aa", "\u0643"),  # Kaf.
    **dict.fromkeys("\u06cc\u0649", "\u064a"),  # Yeh, with dots or without.
    **dict.fromkeys("\u06c1\u06be\u06d5\u0629\u06c3", "\u0647"),  # Heh, and teh marbuta.
    "\u0671": "\u0627",  # Alef.
    # Apostrophes that count as letters, as in Ukrainian, Uzbek and Hawaiian.
    **dict.fromkeys("\u02bb\u02bc", "'"),
    # Yiddish has keys for its digraphs, and Hebrew has not.
    "\u05f0": "\u05d5\u05d5",
    "\u05f1": "\u05d5\u05d9",
    "\u05f2": "\u05d9\u05d9",
    # Malayalam's chillus and Bengali's khanda ta, which were once a consonant and a virama.
    "\u0d7a": "\u0d23\u0d4d",
    "\u0d7b": "\u0d28\u0d4d",
    "\u0d7c": "\u0d30\u0d4d",
    "\u0d7d": "\u0d32\u0d4d",
    "\u0d7e": "\u0d33\u0d4d",
    "\u0d7f": "\u0d15\u0d4d",
    "\u09ce": "\u09a4\u09cd",
    # A Thai and a Lao vowel that look like another one typed twice.
    "\u0e40\u0e40": "\u0e41",
    "\u0ec0\u0ec0": "\u0ec1",
    **{chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)},
}
_LETTERS = "".join(each for each in SPELLINGS if len(each) == 1)
_VARIANT = re.compile("|".join([f"[{_LETTERS}]", *(each for each in SPELLINGS if len(each) > 1)]))


def unify(decomposed: str) -> str:
    """The text, which must be in NFKD, with one spelling for each of these."""
    return _VARIANT.sub(lambda found: SPELLINGS[found[0]], decomposed)
