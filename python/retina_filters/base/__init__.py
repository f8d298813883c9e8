"""Checks, the image rule, threads, and primitives on planes and masks."""

import os

# Read before the core loads: with OMP_PROC_BIND set, OpenMP then pins this thread to one CPU.
ALLOWED_CPUS = frozenset(
    os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
)
