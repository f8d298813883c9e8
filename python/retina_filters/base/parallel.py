"""Works through many files on all cores. Every command runs on this."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Protocol, TypeVar

MAX_THREADS = 2**16
SECONDS_BETWEEN_LOOKS = 1


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)
Argument = TypeVar("Argument")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome(Generic[Item, Result]):
    """A result, or the reason why there is none."""

    item: Item
    result: Result | None
    reason: str = ""


class Progress(Protocol):
    """Passes `total` outcomes through, and may show them to the user."""

    def __call__(
        self, outcomes: Iterable[Outcome[Item, Result]], total: int, /
    ) -> Iterable[Outcome[Item, Result]]: ...


def silently(
    outcomes: Iterable[Outcome[Item, Result]], _: int, /
) -> Iterable[Outcome[Item, Result]]:
    return outcomes


def work_through(
    items: Sequence[Item], work: Callable[[Item, int], Result], threads: int
) -> Iterable[Outcome[Item, Result]]:
    """Call `work(item, threads)` for each item, and yield the outcomes in order.

    A bad file costs its own outcome alone. Only a few items are in flight, so memory stays flat.
    """
    workers = max(1, min(threads, len(items)))

    def attempt(item: Item) -> Outcome[Item, Result]:
        try:
            return Outcome(item, work(item, threads // workers))
        except Exception as error:  # whatever a library raises, the other files go on
            return Outcome(item, None, str(error) or type(error).__name__)

    return map_ahead(attempt, items, workers, in_flight=3 * workers)


def map_ahead(
    call: Callable[[Argument], Result], arguments: Iterable[Argument], workers: int, in_flight: int
) -> Iterable[Result]:
    """`map` on other threads, which run at most `in_flight` calls ahead of the reader."""
    pool = ThreadPoolExecutor(workers)
    try:
        pending: deque[Future[Result]] = deque()
        for argument in arguments:
            pending.append(pool.submit(call, argument))
            if len(pending) >= in_flight:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:  # no waiting, or Ctrl-C would hang on a stalled cluster
        pool.shutdown(wait=False, cancel_futures=True)


def map_as_completed(
    call: Callable[[Argument], Result], arguments: Iterable[Argument], capacity: Callable[[], int]
) -> Iterator[Result]:
    """`map` on as many threads as `capacity` says at the time, with results in any order."""
    pool, waiting = ThreadPoolExecutor(MAX_THREADS), iter(arguments)  # threads start on demand
    try:
        running: set[Future[Result]] = set()
        while True:
            room = max(0, capacity() - len(running))
            running |= {pool.submit(call, argument) for argument in islice(waiting, room)}
            if not running:
                return
            done, running = wait(running, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
