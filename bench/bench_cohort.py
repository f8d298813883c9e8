"""The command line on a cohort, start-up included."""

import json
import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retina_filters.datasets.load import find_samples
from retina_filters.files.write import write_image
from workloads import CORES, photograph

OUTPUTS = (".mask.png", ".av.png", ".disc.png", ".overlay.jpg")
needs_hrf = pytest.mark.skipif("RETINA_FILTERS_DATA" not in os.environ, reason="needs HRF")


def command(*arguments):
    return subprocess.check_output([sys.executable, "-m", "retina_filters", *arguments], text=True)


@needs_hrf
def bench_pillow_decoding_alone(measure):
    paths = [sample.image for sample in find_samples("HRF")]
    with ThreadPoolExecutor(CORES) as pool:
        measure(
            "45 HRF files",
            lambda: list(pool.map(lambda path: np.asarray(Image.open(path)).shape, paths)),
        )


@needs_hrf
@pytest.mark.parametrize("options", [(), ("--vessels-only",)], ids=["anatomy", "vessels"])
def bench_segment_command(benchmark, tmp_path, options):
    benchmark.group = "45 HRF files"
    arguments = ("segment", find_samples("HRF")[0].image.parent, "-o", tmp_path, *options)
    report = benchmark.pedantic(subprocess.check_output, ([sys.executable, __file__, *arguments],))
    print(f"its largest process peaked at {int(report) / 1000:.0f} MB")


def bench_resuming_50000(measure, tmp_path):
    """One real result, linked 50,000 times. The first run learns the links' stamps."""
    inputs, out = tmp_path / "in", tmp_path / "out"
    write_image(inputs / "eye.jpg", photograph("700x605"))
    command("segment", inputs, "-o", out)
    entry = json.loads((out / "journal.jsonl").read_text())
    with (out / "journal.jsonl").open("a") as journal:
        for index in range(49_999):
            name = f"{index // 1000}/{index}.jpg"
            for folder, suffix in ((inputs, ""), *((out, one) for one in OUTPUTS)):
                Path(folder, name).parent.mkdir(exist_ok=True)
                os.link(folder / f"eye.jpg{suffix}", folder / f"{name}{suffix}")
            print(
                "\n"
                + json.dumps(entry | {"file": name, "name": name, "source": str(inputs / name)}),
                end="",
                file=journal,
            )
    command("segment", inputs, "-o", out)
    assert "50000 done before" in measure("Resuming", lambda: command("segment", inputs, "-o", out))
    peak = subprocess.check_output([sys.executable, __file__, "segment", inputs, "-o", out])
    print(f"resuming peaked at {int(peak) / 1000:.0f} MB")
    command("report", out)
    print(f"the report on 50,000 has {(out / 'report.html').stat().st_size / 1e6:.1f} MB")
    shutil.rmtree(tmp_path)


if __name__ == "__main__":
    # A child's peak starts at its parent's size, so the command is launched from a small process.
    command(*sys.argv[1:])
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
