import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


class Crew:
    """Threads that each repeat `work`, with a pause in between, so the load has a ceiling."""

    def __init__(self, work, *, size, pause):
        self._work, self._size, self._pause = work, size, pause
        self._stopping = threading.Event()
        self._running = []

    def start(self):
        self._stopping.clear()
        pool = ThreadPoolExecutor(self._size)
        self._running = [pool.submit(self._repeat) for _ in range(self._size)]
        pool.shutdown(wait=False)

    def stop(self):
        """Wait for the work in hand, and raise what any thread raised."""
        self._stopping.set()
        running, self._running = self._running, []
        for thread in running:
            thread.result()

    @contextmanager
    def at_work(self):
        self.start()
        try:
            yield
        finally:
            self.stop()

    @contextmanager
    def resting(self):
        self.stop()
        yield
        self.start()

    def _repeat(self):
        while not self._stopping.wait(self._pause):
            self._work()
