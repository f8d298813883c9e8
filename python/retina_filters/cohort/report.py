"""One self-contained page about a result folder. Its size does not grow with the cohort."""

import base64
import random
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from retina_filters.base.image_rule import as_mask, as_photograph
from retina_filters.cohort.folder import Entry, read_entries, read_record, stamp_of
from retina_filters.cohort.jobs import MEASURES, QUALITY
from retina_filters.files.masks import read_mask
from retina_filters.files.names import ENHANCED, MASK, OVERLAY
from retina_filters.files.read import read_image
from retina_filters.files.write import encode_figure, encode_image
from retina_filters.photograph.drawing import preview

PICTURES, PICTURE_SIDE, LISTED_FAILURES = 12, 560, 200


def render_report(folder: Path) -> str:
    from jinja2 import Environment, PackageLoader

    if (record := read_record(folder)) is None:
        raise ValueError(f"{folder} is not a result folder of retina-filters segment or enhance")
    entries = sorted(read_entries(folder).values(), key=lambda entry: entry.name)
    done = [entry for entry in entries if not entry.reason]
    failed = [entry for entry in entries if entry.reason]
    ranked = sorted(
        done, key=lambda one: (-len(one.values["flags"].split()), one.values["sharpness"])
    )
    worst = ranked[: min(PICTURES, (len(done) + 1) // 2)]
    others = ranked[len(worst) :]
    galleries = {
        "The worst: most flags, then least sharp": worst,
        "A random sample of the others": random.Random(0).sample(
            others, min(PICTURES, len(others))
        ),
    }
    templates = Environment(loader=PackageLoader("retina_filters.cohort", "."), autoescape=True)
    return templates.get_template("report.html").render(
        record=record,
        done=len(done),
        failed=len(failed),
        failures=failed[:LISTED_FAILURES],
        flagged=sum(bool(entry.values["flags"]) for entry in done),
        flags=Counter(
            flag for entry in done for flag in entry.values["flags"].split()
        ).most_common(),
        distributions=[
            found for name in MEASURES + QUALITY if (found := _distribution(name, done))
        ],
        galleries={
            title: [(entry, _picture(folder, entry)) for entry in chosen]
            for title, chosen in galleries.items()
            if chosen
        },
    )


def _distribution(name: str, entries: list[Entry]) -> dict[str, Any] | None:
    from matplotlib.figure import Figure

    values = np.array([entry.values.get(name, np.nan) for entry in entries], float)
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
        "name": name,
        "quantiles": [
            f"{float(f'{value:.4g}'):g}" for value in np.quantile(defined, [0.5, 0.05, 0.95])
        ],
        "undefined": values.size - defined.size,
        "plot": _data_address("png", encode_figure(figure, 150)),
    }


def _picture(folder: Path, entry: Entry) -> str | None:
    """The stored picture; else one drawn from the mask, if its photograph is still the same."""
    source = Path(entry.source)
    stored = [
        path for suffix in (OVERLAY, ENHANCED) if (path := folder / (entry.name + suffix)).exists()
    ]
    if not stored and stamp_of(source) != entry.stamp:
        return None
    try:
        photo = as_photograph(read_image(stored[0] if stored else source))
        mask = np.zeros(photo.shape, bool) if stored else read_mask(folder / (entry.name + MASK))
        picture = preview(photo, as_mask(mask, shape=photo.shape), 1, PICTURE_SIDE)
    except (OSError, ValueError):
        return None
    return _data_address("jpeg", encode_image(picture, ".jpg"))


def _data_address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
