from django.contrib.auth.hashers import Argon2PasswordHasher


class Argon2(Argon2PasswordHasher):
    """Argon2id with 19 MiB. Django's 100 MiB on 8 lanes lets a few sign-ins fill a small server."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1
