"""The name, look, rules, documents and announcements. Mail shows them, so this layer is low."""
