"""What a worker is sent, and what it sends back. It writes nothing, so it can be killed at will."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from retina_filters.cohort.entry import Entry
from retina_filters.cohort.job import Job
from retina_filters.cohort.layout import LOG
from retina_filters.cohort.stages import run_stages
from retina_filters.cohort.subject import Subject, UnreachableError

WORKER_DIED = "its worker died each time that it tried this photograph"


class Finished(NamedTuple):
    entry: Entry
    outputs: dict[str, bytes]


class Failure(NamedTuple):
    reason: str
    traceback: str = ""  # of an error that no bad input explains
    is_unreachable: bool = False


class Task(NamedTuple):
    job: Job
    entry: Entry
    folder: Path
    threads: int

    def run(self) -> Finished | Failure:
        subject = Subject(*self)
        try:
            run_stages(subject)
        except (ValueError, OSError) as error:
            return Failure(str(error), is_unreachable=isinstance(error, UnreachableError))
        except Exception as error:
            return Failure(f"unexpected {error!r}; see {LOG}", traceback.format_exc())
        return Finished(subject.entry, subject.outputs)


class Workers(NamedTuple):
    """`run` blocks, and may be called from `capacity` threads at once."""

    run: Callable[[Task], Finished | Failure]
    capacity: int
