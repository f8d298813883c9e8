"""Which compiler and instruction set the core uses."""

import os
from dataclasses import dataclass

from retina_filters import _core
from retina_filters.base.threads import thread_count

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
