"""`retina-filters demo`."""

from pathlib import Path

import numpy as np
import typer

from retina_filters.base.image_rule import as_photograph
from retina_filters.cli.cohort import report_command, segment_command
from retina_filters.cli.errors import usage_errors
from retina_filters.cli.options import Output
from retina_filters.files.names import ENHANCED, OVERLAY
from retina_filters.files.read import read_image
from retina_filters.files.write import write_image
from retina_filters.filters.enhance import enhance
from retina_filters.photograph.drawing import Canvas
from retina_filters.photograph.sample import sample_photograph


def demo_command(output: Output = Path("demo")) -> None:
    """Run the whole job on a sample photograph."""
    photograph = sample_photograph()
    segment_command([photograph], output)
    with usage_errors():
        img = read_image(photograph)
        enhanced = np.rint(255 * enhance(img)).astype(np.uint8)
        write_image(output / (photograph.name + ENHANCED), enhanced)
        panels = [Canvas(as_photograph(one), 1).picture for one in (img, enhanced)]
        found = read_image(output / (photograph.name + OVERLAY))
        write_image(output / "before-after.jpg", np.hstack([*panels, found]))
    typer.echo(f"Open {output / 'before-after.jpg'}")
    report_command(output)
