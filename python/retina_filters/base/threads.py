"""How many threads the core uses."""

import functools
import math
import sys
from pathlib import Path

from retina_filters import _core
from retina_filters.base import ALLOWED_CPUS
from retina_filters.base.checks import check_int

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """Check `threads`; for None, take OpenMP's limit within the container's CPU quota."""
    if threads is not None:
        return check_int("threads", threads, 1, MAX_THREADS)
    # A worker process has siblings that use the other cores.
    multiprocessing = sys.modules.get("multiprocessing")
    if _core.is_forked() or (multiprocessing and multiprocessing.parent_process()):
        return 1
    # Without OpenMP the core ignores this number, but the network still uses it.
    return min(_core.max_threads(), cpu_quota()) if _core.has_openmp() else core_count(None)


def core_count(threads: int | None) -> int:
    """Check `threads`; for None, every CPU that we may use. It sizes work on many files."""
    return min(len(ALLOWED_CPUS), cpu_quota()) if threads is None else thread_count(threads)


@functools.cache
def cpu_quota(root: Path = Path("/")) -> int:
    """The tightest Linux cgroup quota over this process, in whole cores. OpenMP ignores these."""
    cores = MAX_THREADS
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, own = line.split(":", 2)
        for group in (Path(own), *Path(own).parents):
            folder = root / "sys/fs/cgroup" / controllers / group.relative_to("/")
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            match " ".join(_read(folder / name) for name in files).split():
                case [quota, period] if quota.isdigit():
                    cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
