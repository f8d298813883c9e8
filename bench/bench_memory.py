"""Peak memory on a 3504×2336 photograph, each in a process of its own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import retina_filters as rf
from workloads import photograph

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
SIZE = "3504x2336"


def resident_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def before_and_peak(function):
    return map(int, subprocess.check_output([sys.executable, __file__, function]).split())


def bench_enhance_memory():
    before, peak = before_and_peak("enhance")
    used = (peak - before) / photograph(SIZE)[..., 0].size
    print(f"enhance peaks at {used:.1f} bytes a pixel beyond its input")
    assert used <= 25


def bench_segment_memory():
    _, peak = before_and_peak("segment")
    print(f"a process that segments peaks at {peak / 1e6:.0f} MB")
    assert peak < 500e6


if __name__ == "__main__":
    img = photograph(SIZE)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    print(resident_bytes("VmRSS"))
    for _ in range(3):
        getattr(rf, sys.argv[1])(img)
    print(resident_bytes("VmHWM"))
