"""Character classes that tell where a word ends, for use inside `[...]` in a `regex` pattern."""

# What continues a Latin word: letters, combining accents, digits and the underscore.
LATIN_WORD = r"\p{Latin}\u0300-\u036f0-9_"

# Scripts whose prose touches a link with no space between (Korean attaches its particles).
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\u30fc\uff70"  # Unicode files the two long-vowel marks under no script
)

# What a domain may hold between letters (RFC 5892): joiners, middle dots, and three marks of
# Greek and Hebrew.
WITHIN_LABEL = r"\u200c\u200d\u00b7\u30fb\u0375\u05f3\u05f4"
