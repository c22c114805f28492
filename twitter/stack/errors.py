class StackError(Exception):
    """A failure that the user can act on. It is shown as its message, with no traceback."""
