"""Polls. A tweet's row holds its options, and votes and their tallies have tables of their own."""
