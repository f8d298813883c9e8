"""Times each command on one file, start-up included, over sizes, types and threads.

Prints Markdown tables of seconds. The floor is a process that only reads the file with OpenCV.
"""

import itertools
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

from matrix import SIZES, SUFFIXES, Picture
from workloads import CORES

PROGRAM = ("-m", "retina_filters")
START_UP = {
    "import numpy": ("-c", "import numpy"),
    "import retina_filters": ("-c", "import retina_filters"),
    "retina-filters --help": (*PROGRAM, "--help"),
}


def seconds(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return timeit.timeit(lambda: subprocess.run(command, check=True, capture_output=True), number=1)


def row(*cells):
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def time_commands(picture, threads, folder):
    file, label = folder / "images" / Path(picture.file).name, folder / f"labels/{picture.size}.png"
    for link, target in ((file, picture.file), (label, picture.mask_file)):
        link.parent.mkdir()
        link.hardlink_to(target)
    return [
        seconds("-c", "import cv2, sys; cv2.imread(sys.argv[1], cv2.IMREAD_UNCHANGED)", file),
        *(
            seconds(*PROGRAM, command, source, "-o", folder / command, "--threads", threads)
            for command, source in (("enhance", file), ("segment", file), ("evaluate", folder))
        ),
        seconds(*PROGRAM, "report", folder / "segment"),
    ]


def main():
    for name, arguments in START_UP.items():
        row(name, min(seconds(*arguments) for _ in range(5)))
    with tempfile.TemporaryDirectory() as folder:
        row("retina-filters demo", seconds(*PROGRAM, "demo", "-o", folder))
    print()
    row("Size", "Type", "Threads", "Floor", "enhance", "segment", "evaluate", "report")
    row(*["---"] * 8)
    for size, dtype in itertools.product(sys.argv[1:] or SIZES, SUFFIXES):
        picture = Picture(size, dtype)
        for threads in sorted({1, CORES} if dtype == "uint8" else {CORES}):
            with tempfile.TemporaryDirectory() as folder:
                row(size, dtype, threads, *time_commands(picture, threads, Path(folder)))


if __name__ == "__main__":
    main()
