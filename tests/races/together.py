import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connections


def together(actions):
    """Start the actions at one moment, a thread and a connection each, and return their results."""
    start = threading.Barrier(len(actions))

    def run(action):
        try:
            connections["default"].ensure_connection()
            start.wait(timeout=30)
            return action()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))
