"""Bringing resumed streams up to the present, a page at a time and in turns."""

from collections import deque

from accounts.cache import viewer_of
from core.paging.bounds import TOP
from streaming import changes
from streaming.batch import Batch
from streaming.changes import Upgraded
from streaming.delivery import Delivery, offer_to_all
from streaming.outlet import Outlet
from streaming.streams import Registry, Stream
from streaming.topics import Kind


class Replays:
    def __init__(self, registry: Registry, outlet: Outlet) -> None:
        self._registry, self._outlet = registry, outlet
        self._streams: deque[Stream] = deque()

    def add(self, stream: Stream) -> None:
        self._streams.append(stream)

    def take_turn(self, horizon: int, upgrades: list[Upgraded]) -> bool:
        """A page for the next stream whose reader has taken the last. False if there is none."""
        for _ in range(len(self._streams)):
            stream = self._streams[0]
            if stream not in self._registry:
                self._streams.popleft()
            elif stream.peer.has_unsent:
                self._streams.rotate(-1)
            else:
                with self._outlet.dropping_on_error(stream):
                    if self._send_page(stream, horizon, upgrades):
                        self._streams.append(stream)
                self._streams.popleft()
                return True
        return False

    def _send_page(self, stream: Stream, horizon: int, upgrades: list[Upgraded]) -> bool:
        """True if there are more."""
        assert stream.position
        page = changes.page_for(viewer_of(stream.user_id), stream.position.replayed_to, upgrades)
        # Above the horizon, a change may yet commit behind this page. It then comes live.
        stream.is_live = stream.is_live or (page.next or TOP) > horizon
        if page.items:
            offered = offer_to_all([stream], page.items, Kind.HOME, Kind.NOTIFICATIONS)
            work = Delivery(Batch(page.items), offered, horizon, is_replay=True)
            self._outlet.deliver(work, [stream])
        stream.position.replayed_to = page.next or TOP
        return page.next is not None
