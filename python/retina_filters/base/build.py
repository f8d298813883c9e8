"""Which compiler and instruction set the core uses."""

import os
from dataclasses import dataclass

from retina_filters import _core
from retina_filters.base.threads import thread_count

if forced_target := os.environ.get("RETINA_FILTERS_SIMD"):
    _core.set_simd_target(forced_target)


@dataclass(frozen=True)
class BuildInfo:
    """What to quote beside a timing or in a bug report.

    Attributes
    ----------
    compiler : str
        Its name and version.
    openmp : bool
        Whether the core can use several threads.
    simd : str
        The instruction set in use.
    simd_available : tuple of str
        Those that this build has and this machine runs.
    threads : int
        How many a function uses when `threads` is not given.
    """

    compiler: str
    openmp: bool
    simd: str
    simd_available: tuple[str, ...]
    threads: int


def build_info() -> BuildInfo:
    """Describe the compiled core and the defaults in force for this thread.

    Returns
    -------
    BuildInfo
        The compiler, the instruction set and the number of threads.

    Examples
    --------
    >>> import retina_filters as rf
    >>> info = rf.build_info()
    >>> info.simd in info.simd_available
    True
    """
    return BuildInfo(
        compiler=_core.COMPILER,
        openmp=_core.has_openmp(),
        simd=_core.simd_target(),
        simd_available=tuple(_core.simd_targets()),
        threads=thread_count(None),
    )
