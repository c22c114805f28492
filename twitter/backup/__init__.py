"""`twite backup` and `twite restore`: the database, the stored files and the secret key."""
