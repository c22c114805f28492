"""What staff change in the `community` package, each change with an entry in the audit log."""
