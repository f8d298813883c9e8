"""One self-contained page about a result folder. Its size does not grow with the cohort."""

import base64
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from retina_filters.base.column import Column
from retina_filters.base.image_rule import as_mask, as_photograph
from retina_filters.cohort.content import output_stamp, stamp_of
from retina_filters.cohort.entry import Entry
from retina_filters.cohort.journal import read_journal
from retina_filters.cohort.layout import REPORT
from retina_filters.cohort.record import read_record
from retina_filters.cohort.table import Row, Table
from retina_filters.files.masks import read_mask
from retina_filters.files.names import ENHANCED, MASK, OVERLAY
from retina_filters.files.read import read_image
from retina_filters.files.write import encode_figure, encode_image, write_atomically
from retina_filters.measurement.columns import (
    ANATOMY_COLUMNS,
    METRIC_ANATOMY_COLUMNS,
    METRIC_COLUMNS,
    QUALITY_COLUMNS,
    TRAIT_COLUMNS,
)
from retina_filters.photograph.drawing import preview

PICTURES, PICTURE_SIDE, LISTED_FAILURES = 12, 560, 200
TITLE = b"<title>Vessel report</title>"


def write_report(folder: Path, output: Path | None = None) -> Path:
    """`output` is the page or its folder; by default the result folder."""
    page = output or folder
    page = page / REPORT if page.is_dir() or not page.suffix else page
    if page.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--output must be a folder or an .html file; got {page}")
    text = render_report(folder)
    if output_stamp(str(page)) and TITLE not in page.read_bytes():
        raise ValueError(f"{page} is not a report of ours; name another with --output")
    write_atomically(page, text.encode(errors="backslashreplace"))
    return page


def render_report(folder: Path) -> str:
    from jinja2 import Environment, PackageLoader

    if (record := read_record(folder)) is None:
        raise ValueError(f"{folder} is not a result folder of retina-filters")
    table = Table(record, read_journal(folder, record).entries.values())
    entries = {entry["name"]: entry for entry in table.entries}
    rows = sorted(table.rows, key=lambda row: row["output"])
    sound = [row for row in rows if row["status"] == "ok"]
    others = [row for row in rows if row["status"] != "ok"]
    ranked = sorted(sound, key=lambda row: (-len(row["flags"].split()), row["sharpness"] or 0))
    worst = ranked[: min(PICTURES, (len(sound) + 1) // 2)]
    rest = ranked[len(worst) :]
    galleries = {
        "Rejected": [row for row in others if row["status"] == "rejected"][:PICTURES],
        "The worst: most flags, then least sharp": worst,
        "A random sample of the others": random.Random(0).sample(rest, min(PICTURES, len(rest))),
    }
    plotted = (
        *TRAIT_COLUMNS,
        *METRIC_COLUMNS,
        *ANATOMY_COLUMNS,
        *METRIC_ANATOMY_COLUMNS,
        *QUALITY_COLUMNS,
    )
    templates = Environment(loader=PackageLoader("retina_filters.cohort", "."), autoescape=True)
    return templates.get_template("report.html").render(
        record=record,
        total=len(rows),
        ok=len(sound),
        flagged=sum(bool(row["flags"]) for row in sound),
        statuses=Counter(row["status"] for row in others).most_common(),
        flags=Counter(flag for row in sound for flag in row["flags"].split()).most_common(),
        others=len(others),
        listed=[
            (row, row["reason"].replace(entries[row["output"]]["source"], row["output"]))
            for row in others[:LISTED_FAILURES]
        ],
        distributions=[found for column in plotted if (found := _distribution(column, sound))],
        galleries={
            title: [(row, _picture(folder, entries[row["output"]])) for row in chosen]
            for title, chosen in galleries.items()
            if chosen
        },
    )


def _distribution(column: Column, rows: Sequence[Row]) -> dict[str, Any] | None:
    from matplotlib.figure import Figure

    cells = [row.get(column.name) for row in rows]
    values = np.array([cell if isinstance(cell, int | float) else np.nan for cell in cells], float)
    defined = values[np.isfinite(values)]
    if defined.size == 0:
        return None
    figure = Figure((3.2, 1.7))
    axes = figure.add_axes((0.17, 0.16, 0.79, 0.8))
    low, high = defined.min(), defined.max()
    margin = 0 if high - low > 1e-6 * abs(high) else max(0.01, abs(high) / 100)
    axes.hist(
        defined,
        int(np.clip(np.sqrt(defined.size) * 2, 5, 60)),
        range=(low - margin, high + margin),
        color="#2a6f97",
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.locator_params(axis="x", nbins=4)
    axes.locator_params(axis="y", nbins=3, integer=True)
    return {
        "column": column,
        "quantiles": [
            f"{float(f'{value:.4g}'):g}" for value in np.quantile(defined, [0.5, 0.05, 0.95])
        ],
        "undefined": values.size - defined.size,
        "plot": _data_address("png", encode_figure(figure, 150)),
    }


def _picture(folder: Path, entry: Entry) -> str | None:
    """The stored picture; else one drawn from the mask, if its photograph is still the same."""
    source = entry["source"]
    stored = [
        path
        for suffix in (OVERLAY, ENHANCED)
        if (path := folder / (entry["name"] + suffix)).exists()
    ]
    if not stored and stamp_of(source)[:2] != entry["stamp"][:2]:
        return None
    try:
        photo = as_photograph(read_image(stored[0] if stored else source))
        mask = np.zeros(photo.shape, bool) if stored else read_mask(folder / (entry["name"] + MASK))
        picture = preview(photo, as_mask(mask, shape=photo.shape), 1, PICTURE_SIDE)
    except (OSError, ValueError):
        return None
    return _data_address("jpeg", encode_image(picture, ".jpg"))


def _data_address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
