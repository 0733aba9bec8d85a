"""Keeps a fork from copying a lock of the library, which no thread of the child would release."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_gate = threading.Lock()
_running: set[threading.Event] = set()


@contextmanager
def delaying_forks() -> Iterator[None]:
    """Makes a fork wait for work that takes locks. Any number of threads can do such work at once."""
    done = threading.Event()
    try:
        with _gate:
            _running.add(done)
        yield
    finally:
        _running.discard(done)
        done.set()


def _close_gate() -> None:
    _gate.acquire()
    for done in _running.copy():
        done.wait()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_close_gate, after_in_parent=_gate.release, after_in_child=_gate.release
    )
