"""Readers for the files that people import. They stream, and know no Django and no database."""
