"""How many threads and which instruction set the core uses."""

import functools
import math
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from retina_filters import _core
from retina_filters.checks import whole_number

MOST_THREADS = 1024

if forced_target := os.environ.get("RETINA_FILTERS_SIMD"):
    _core.set_simd_target(forced_target)


@dataclass(frozen=True)
class BuildInfo:
    """What to quote beside a timing or in a bug report."""

    compiler: str
    openmp: bool
    simd: str
    simd_available: tuple[str, ...]
    threads: int


def build_info() -> BuildInfo:
    """Describe the compiled core and the defaults in force for this thread."""
    return BuildInfo(
        compiler=_core.COMPILER,
        openmp=_core.has_openmp(),
        simd=_core.simd_target(),
        simd_available=tuple(_core.simd_targets()),
        threads=thread_count(None),
    )


def thread_count(threads: int | None) -> int:
    """Check `threads`; for None, take OpenMP's limit within the container's CPU quota."""
    if threads is not None:
        return whole_number("threads", threads, 1, MOST_THREADS)
    # A worker process has siblings that use the other cores.
    multiprocessing = sys.modules.get("multiprocessing")
    if _core.is_forked() or (multiprocessing and multiprocessing.parent_process()):
        return 1
    return min(_core.max_threads(), cpu_quota())


@functools.cache
def cpu_quota(root: Path = Path("/")) -> int:
    """The tightest Linux cgroup quota over this process, in whole cores. OpenMP ignores these."""
    cores = MOST_THREADS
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
