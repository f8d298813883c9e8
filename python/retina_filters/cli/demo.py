"""`retina-filters demo`."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import typer

from retina_filters.cli.enhance import enhance_command
from retina_filters.cli.segment import segment_command
from retina_filters.cli.shared import Output, usage_errors
from retina_filters.files.read import read_image
from retina_filters.files.write import write_image
from retina_filters.runner import ENHANCED, OVERLAY


def sample_photograph() -> Path:
    """A healthy left eye by Mikael Häggström (CC0), which comes with scikit-image."""
    return Path(str(files("skimage") / "data" / "retina.jpg"))


def demo_command(output: Output = Path("demo")) -> None:
    """Run the whole job on a sample photograph."""
    photograph = sample_photograph()
    enhance_command([photograph], output)
    segment_command([photograph], output)
    with usage_errors():
        enhanced = read_image(output / (photograph.name + ENHANCED))
        panels = [
            read_image(photograph),
            np.dstack([enhanced] * 3),
            read_image(output / (photograph.name + OVERLAY)),
        ]
        write_image(output / "before-after.jpg", np.hstack(panels))
    typer.echo(f"Open {output / 'before-after.jpg'}")
