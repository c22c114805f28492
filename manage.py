#!/usr/bin/env python
"""The `twite` command, under the name that Django users expect."""

from twitter.cli import main

if __name__ == "__main__":
    main()
