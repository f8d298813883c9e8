"""Puts the page together. Its size does not grow with the cohort."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from retina_filters.cohort.folder import ResultFolder
from retina_filters.cohort.layout import REPORT
from retina_filters.cohort.table import Row, Table
from retina_filters.files.content import output_stamp
from retina_filters.files.write import write_atomically
from retina_filters.report.groups import group_rows
from retina_filters.report.methods import describe_methods
from retina_filters.report.pictures import views_of
from retina_filters.report.traits import (
    FENCE,
    MIN_FOR_FENCES,
    outliers_by_photograph,
    quality_distributions,
    trait_distributions,
)

# 36 photographs in three views, at the limit of a view's size, take 7.8 MB in base 64.
PICTURES = {"outliers": 12, "lowest": 12, "rejected": 6, "sample": 6}
MAX_LISTED = 200
TITLE = b"<title>Vessel report</title>"


def write_report(folder: Path, output: Path | None = None, group_by: str | None = None) -> Path:
    """`output` is the page or its folder; by default the result folder."""
    page = output or folder
    page = page / REPORT if page.is_dir() or not page.suffix else page
    if page.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--output must be a folder or an .html file; got {page}")
    text = render_report(folder, group_by)
    if output_stamp(str(page)) and TITLE not in page.read_bytes():
        raise ValueError(f"{page} is not a report of ours; name another with --output")
    write_atomically(page, text.encode(errors="backslashreplace"))
    return page


def render_report(folder: Path, group_by: str | None = None) -> str:
    from jinja2 import Environment, PackageLoader

    opened = ResultFolder(folder, print)
    if (record := opened.record) is None:
        raise ValueError(f"{folder} is not a result folder of retina-filters")
    table = Table(record, opened.journal.entries.values())
    entries = {entry["name"]: entry for entry in table.entries}
    rows = {row["output"]: row for row in sorted(table.rows, key=lambda row: row["output"])}
    ok = [row for row in rows.values() if row["status"] == "ok"]
    others = [row for row in rows.values() if row["status"] != "ok"]
    grouping = group_rows([row for row in rows.values() if row["status"] != "excluded"], group_by)
    traits = trait_distributions(grouping.groups)
    outliers = {found[0].row["output"]: found for found in outliers_by_photograph(traits)}
    templates = Environment(
        loader=PackageLoader("retina_filters.report", "."), autoescape=True, trim_blocks=True
    )
    return templates.get_template("page.html").render(
        record=record,
        ok=ok,
        others=others,
        statuses=Counter(row["status"] for row in others).most_common(),
        pending=sum(row["status"] == "pending" for row in others),
        flags=Counter(flag for row in ok for flag in row["flags"].split()).most_common(),
        grouping=grouping,
        group_of={row["output"]: group.label for group in grouping.groups for row in group.rows},
        cautions=_cautions(ok),
        traits=traits,
        quality=quality_distributions(grouping.groups),
        outliers=outliers,
        fence=FENCE,
        min_for_fences=MIN_FOR_FENCES,
        max_listed=MAX_LISTED,
        galleries=_galleries(ok, others, [rows[name] for name in outliers]),
        views_of=cache(lambda name: views_of(folder, entries[name], rows[name])),
        reason_of=lambda row: row["reason"].replace(
            entries[row["output"]]["source"], row["output"]
        ),
        methods=describe_methods(record, list(rows.values())),
    )


def _galleries(ok: list[Row], others: list[Row], outliers: list[Row]) -> dict[str, list[Row]]:
    scored = [row for row in ok if row["quality_score"] is not None]
    chosen = {
        "outliers": outliers,
        "lowest": sorted(scored, key=lambda row: row["quality_score"])[: (len(ok) + 1) // 2],
        "rejected": [row for row in others if row["status"] == "rejected"],
    }
    chosen = {name: some[: PICTURES[name]] for name, some in chosen.items()}
    shown = {row["output"] for some in chosen.values() for row in some}
    rest = [row for row in ok if row["output"] not in shown]
    return chosen | {"sample": random.Random(0).sample(rest, min(PICTURES["sample"], len(rest)))}


def _cautions(ok: Sequence[Row]) -> list[str]:
    """What would make a comparison of these rows mislead."""
    cautions = []
    if {"photograph", "mask"} <= {row.get("width_source") for row in ok}:
        cautions.append("Some widths are from photographs and some from masks: do not pool them.")
    if {"model", "given"} <= {row.get("mask_source") for row in ok}:
        cautions.append(
            "Some masks are the model's and some were given. Density and tortuosity compare only "
            "between masks from one source."
        )
    if 0 < (unscaled := sum(row.get("pixel_size_um") is None for row in ok)) < len(ok):
        cautions.append(
            f"The pixel size is unknown for {unscaled:,} of {len(ok):,}. The charts in metric "
            "units leave those out, and the charts in pixels hold all."
        )
    return cautions
