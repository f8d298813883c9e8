"""Options that several commands share."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from retina_filters.base.checks import check_choice
from retina_filters.segmentation.methods import METHODS
from retina_filters.segmentation.segmenter import Segmenter, bind

Output = Annotated[
    Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write to.")
]
Dataset = Annotated[
    str | None,
    typer.Argument(help="DRIVE, STARE, HRF, CHASE_DB1 or FIVES; a folder; or a manifest."),
]
Data = Annotated[
    Path | None, typer.Option(help="The folder of the named sets; by default $RETINA_FILTERS_DATA.")
]
Clusters = Annotated[int | None, typer.Option(help="For kmeans and fcm; 3 by default.")]
Enhancement = Annotated[
    str | None,
    typer.Option(help="For the clustering methods: gabor (default), gaussian or frangi."),
]
BrightVessels = Annotated[
    bool, typer.Option("--bright-vessels", help="For angiograms and the like.")
]
ModelFile = Annotated[
    Path | None, typer.Option(help="A file from train; by default the shipped model.")
]
Task = Annotated[
    str, typer.Option(help="vessels, landmarks (disc and fovea), or arteries (and veins).")
]
Threads = Annotated[int | None, typer.Option(min=1, help="Cores to use; all by default.")]


def choose_method(name: str, model: Path | None, **options: Any) -> Segmenter:
    """The named method with the options that were given, and its model."""
    settings = METHODS[check_choice("method", name, METHODS)]
    given = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    if foreign := given.keys() - {field.name for field in fields(settings)}:
        raise ValueError(f"--{min(foreign).replace('_', '-')} does not go with --method {name}")
    return bind(replace(settings, **given), model)


def parse_threshold(text: str | None) -> float | str | None:
    if text is None or text.lower() == "otsu":
        return text and "otsu"
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"--threshold must be a number such as 0.5, or otsu; got {text}") from None
