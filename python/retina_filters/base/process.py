"""Settings of the whole process, which a run changes for a while. Runs may overlap, in threads."""

import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_pauses: list[bool] = []  # for each, whether the collector was on as it began


@contextmanager
def collector_paused() -> Iterator[None]:
    """Keep the garbage collector from walking a large journal's containers again and again."""
    with _lock:
        _pauses.append(gc.isenabled())
        gc.disable()
    try:
        yield
    finally:
        with _lock:
            # Whichever ends last takes the first one's entry.
            if _pauses.pop():
                gc.enable()


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if is_ours:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
