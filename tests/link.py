"""A long cable on loopback: what crosses it is delayed, and it can be cut."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from twitter.stack.ports import LOOPBACK


class Link:
    """While it is cut nothing is refused or closed. It falls silent, and later delivers it all."""

    def __init__(self, delay=0.0):
        self.delay = delay
        self.lines = []

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def to(self, url):
        """A line to the server at this loopback URL."""
        line = Line(self, url)
        self._run(line.listen())
        self.lines.append(line)
        return line

    @contextmanager
    def cut(self, *only):
        lines = only or self.lines
        self._run(self._each(asyncio.Event.clear, lines))
        try:
            yield
        finally:
            self._run(self._each(asyncio.Event.set, lines))

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _each(self, change, lines):
        for line in lines:
            change(line.is_whole)

    async def _close(self):
        for line in self.lines:
            line.server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Line:
    def __init__(self, link, url):
        self._link, self._far_url = link, url
        self.sent = bytearray()  # From the near end. Tests may clear it.

    async def listen(self):
        self.is_whole = asyncio.Event()
        self.is_whole.set()
        self.server = await asyncio.start_server(self._connect, LOOPBACK, 0)
        far, near = urlsplit(self._far_url).port, self.server.sockets[0].getsockname()[1]
        self.url = self._far_url.replace(f"{LOOPBACK}:{far}", f"{LOOPBACK}:{near}")

    async def _connect(self, near_in, near_out):
        far_out = None
        try:
            with suppress(OSError, asyncio.CancelledError):
                await asyncio.sleep(2 * self._link.delay)  # TCP's own handshake.
                await self.is_whole.wait()
                far = LOOPBACK, urlsplit(self._far_url).port
                far_in, far_out = await asyncio.open_connection(*far)
                await asyncio.gather(
                    self._carry(near_in, far_out, self.sent.extend),
                    self._carry(far_in, near_out, len),
                )
        finally:
            for writer in filter(None, (near_out, far_out)):
                writer.close()

    async def _carry(self, source, target, note):
        loop, under_way = asyncio.get_running_loop(), asyncio.Queue(256)

        async def take():
            with suppress(OSError):
                while data := await source.read(2**16):
                    note(data)
                    await under_way.put((loop.time() + self._link.delay, data))
            await under_way.put((loop.time() + self._link.delay, b""))

        async def give():
            while True:
                due, data = await under_way.get()
                await asyncio.sleep(due - loop.time())
                await self.is_whole.wait()
                if not data:
                    return target.close()
                target.write(data)
                await target.drain()

        await asyncio.gather(take(), give())
