"""Shows the time left, as a bar or in a log as occasional lines, and prints each failure."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from retina_filters.base.parallel import Item, Outcome, Result

LOG_SECONDS = 10


@dataclass(frozen=True)
class ProgressBar:
    label: str

    def __call__(
        self, outcomes: Iterable[Outcome[Item, Result]], total: int, /
    ) -> Iterator[Outcome[Item, Result]]:
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        tracked = track(
            outcomes, self.label, total, console=console, disable=not console.is_terminal
        )
        began = logged = time.monotonic()
        for done, outcome in enumerate(tracked, start=1):
            if outcome.reason:
                is_named = Path(outcome.item.name).name in outcome.reason
                name = "" if is_named else f"{outcome.item.name}: "
                console.out(f"Failed: {name}{outcome.reason}", highlight=False)
            if not console.is_terminal and time.monotonic() > logged + LOG_SECONDS:
                logged = time.monotonic()
                left = timedelta(seconds=round((logged - began) / done * (total - done)))
                console.out(f"{self.label}: {done} of {total}, {left} left", highlight=False)
            yield outcome
