"""Waiting for a peer: short polls at first, then file events."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

_SHORTEST = 2e-5
_POLL_FOR = 0.05  # seconds of a wait before events take over
_IDLE_POLL = 0.03  # a smaller `poll` would only burn the processor
_QUICK_WAITS = 20  # this many in a row, and handling events costs more than it saves


class Waiter:
    """Waits on the files of one folder. Events are only hints, so it polls as well."""

    def __init__(self, folder: Path, poll: float) -> None:
        self._folder = folder
        self._poll = max(poll, _IDLE_POLL)
        self._changed = threading.Event()
        self._observer: Any = None
        self._has_events = True
        self._quick = 0

    def until(self, look: Callable[[], T | None]) -> T:
        """The first answer of `look` that is not None."""
        start = time.monotonic()
        waited = 0.0
        while (found := look()) is None:
            waited = time.monotonic() - start
            pause = min(max(waited / 16, _SHORTEST), self._poll)
            if waited < _POLL_FOR:
                time.sleep(pause)
                continue
            self._watch()
            self._changed.wait(pause)
            self._changed.clear()
        self._quick = self._quick + 1 if waited < _POLL_FOR else 0
        if self._quick == _QUICK_WAITS:
            self.close()
        return found

    def _watch(self) -> None:
        if self._observer or not self._has_events:
            return
        from watchdog import events
        from watchdog.observers import Observer

        changed = self._changed

        class Wake(events.FileSystemEventHandler):
            def on_any_event(self, event: events.FileSystemEvent) -> None:
                changed.set()

        kinds = [events.FileModifiedEvent, events.FileCreatedEvent, events.FileMovedEvent]
        try:
            observer = Observer()
            observer.schedule(Wake(), str(self._folder), event_filter=kinds)
            observer.start()
        except OSError:  # the system has no event watches left
            self._has_events = False
        else:
            self._observer = observer

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None
