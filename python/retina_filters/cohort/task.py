"""What a worker is sent, and what it sends back."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from retina_filters.cohort.entry import Entry
from retina_filters.cohort.job import Job
from retina_filters.cohort.layout import LOG
from retina_filters.cohort.outputs import Finished, finish
from retina_filters.cohort.subject import Subject, UnreachableError, read_photograph
from retina_filters.files.content import pixel_digest

Result = TypeVar("Result")
Reply_co = TypeVar("Reply_co", covariant=True)

WORKER_DIED = "its worker died each time that it tried this photograph"


class Failure(NamedTuple):
    reason: str
    is_lasting: bool = False  # the same files would fail again
    is_unreachable: bool = False
    traceback: str = ""  # of an error that no bad input explains


class Task(Protocol, Generic[Reply_co]):
    def run(self) -> Reply_co | Failure: ...


class Workers(Protocol):
    def capacity(self) -> int:
        """Return how many threads should be calling `run` now."""

    def run(self, task: Task[Result]) -> Result | Failure: ...


class RowTask(NamedTuple):
    """Work out a photograph's row and outputs."""

    job: Job
    entry: Entry
    folder: Path
    threads: int

    def run(self) -> Finished | Failure:
        return _guarded(lambda: finish(Subject(*self)))


class Content(NamedTuple):
    sha256: str
    pixels: str


class HashTask(NamedTuple):
    """Hash a photograph's pixels. A decoder can crash, so this too is a worker's job."""

    source: str

    def run(self) -> Content | Failure:
        def content() -> Content:
            picture, sha256 = read_photograph(self.source)
            return Content(sha256, pixel_digest(picture.pixels))

        return _guarded(content)


def _guarded(work: Callable[[], Result]) -> Result | Failure:
    try:
        return work()
    except ValueError as error:
        return Failure(str(error), is_lasting=not isinstance(error.__cause__, OSError))
    except OSError as error:
        return Failure(str(error), is_unreachable=isinstance(error, UnreachableError))
    except Exception as error:
        return Failure(f"unexpected {error!r}; see {LOG}", traceback=traceback.format_exc())
