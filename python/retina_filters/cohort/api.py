"""`run_cohort`, which the commands call."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from retina_filters.base.checks import check_bool, check_choice
from retina_filters.base.parallel import Progress, silently
from retina_filters.base.threads import core_count
from retina_filters.cohort.result import CohortResult
from retina_filters.files.names import OVERLAY, PROBABILITY, SEGMENTS
from retina_filters.measurement.traits import check_pixel_size
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.segmentation.methods import Method

PathLike: TypeAlias = str | os.PathLike[str]


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr)


def run_cohort(
    inputs: PathLike | Iterable[PathLike],
    folder: PathLike,
    *,
    command: str = "segment",
    method: str | Method = "unet",
    model: PathLike | None = None,
    landmark_model: PathLike | None = None,
    artery_model: PathLike | None = None,
    vessels_only: bool = False,
    masks: PathLike | None = None,
    pixel_size_um: float | None = None,
    overlays: bool = True,
    probabilities: bool = False,
    segments: bool = False,
    redo_masks: bool = False,
    preset: str | None = None,
    bright_vessels: bool = False,
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    report: Callable[[str], None] | None = None,
) -> CohortResult:
    """Bring a result folder up to date with its photographs. Call it again to resume.

    Parameters
    ----------
    inputs : path, or several
        Photographs, folders of them, or one manifest.
    folder : path
        Where the results go. It is made if it is missing.
    command : {"segment", "measure", "enhance"}
        "measure" takes masks from anywhere, and never segments.
    method, model
        As for `segment`, with the model as a path.
    landmark_model, artery_model : path, optional
        Files from `retina-filters train --task`. The defaults are the shipped ones.
    vessels_only : bool
        Leave out the disc, the fovea, and arteries and veins.
    masks : path, optional
        A folder of your own masks, named like their photographs.
    pixel_size_um : float, optional
        For all inputs. A manifest can give one for each.
    overlays, probabilities, segments : bool
        Whether to save each photograph's overlay, probability map and table of segments.
    redo_masks : bool
        If the folder was made with another model or method, make its unedited masks again.
    preset, bright_vessels
        For "enhance", as for `enhance`.
    scheduler : str, optional
        The address of a Dask cluster with shared storage.
    threads : int, optional
        The cores to use on this machine; all by default.
    progress : callable, optional
        Gets an iterator of outcomes and their number, and passes them on.
    report : callable, optional
        Gets each note for the user, such as what was passed over, set aside or taken in.
        By default they go to standard error.

    Returns
    -------
    CohortResult
        A photograph that fails costs only its own row.

    Raises
    ------
    ValueError
        If the inputs or the folder cannot be used. Nothing has changed then.
    Stopped
        If the disk is full or the cluster is lost. As after Ctrl-C, the run can be resumed.

    Examples
    --------
    >>> import retina_filters as rf
    >>> done = rf.run_cohort(rf.datasets.sample_photograph(), "study", threads=1)
    >>> done.table.name, done.rows[0]["status"]
    ('results.csv', 'ok')
    """
    from retina_filters.cohort.engine import RunOptions, run_job
    from retina_filters.cohort.job import (
        anatomy_model,
        enhance_job,
        measure_job,
        segment_job,
    )
    from retina_filters.cohort.layers import ANATOMY_LAYERS

    check_choice("command", command, ("segment", "measure", "enhance"))
    wanted = {
        OVERLAY: check_bool("overlays", overlays),
        PROBABILITY: check_bool("probabilities", probabilities),
        SEGMENTS: check_bool("segments", segments),
        **dict.fromkeys(ANATOMY_LAYERS, not check_bool("vessels_only", vessels_only)),
    }
    outputs = frozenset(suffix for suffix in wanted if wanted[suffix])
    # Each option that was given, and the commands that take it.
    takers = {
        "method": (method != "unet", ["segment"]),
        "model": (model, ["segment"]),
        "probabilities": (probabilities, ["segment"]),
        "redo_masks": (check_bool("redo_masks", redo_masks), ["segment", "measure"]),
        "landmark_model": (landmark_model, ["segment", "measure"]),
        "artery_model": (artery_model, ["segment", "measure"]),
        "masks": (masks, ["segment", "measure"]),
        "segments": (segments, ["segment", "measure"]),
        "preset": (preset, ["enhance"]),
        "bright_vessels": (bright_vessels, ["enhance"]),
    }
    for name, (is_given, commands) in takers.items():
        if is_given and command not in commands:
            raise ValueError(f"{name} does not go with the command {command}")

    if command == "segment":
        job = segment_job(method, model, outputs)
    elif command == "measure":
        job = measure_job(outputs)
    else:
        job = enhance_job(preset, bright_vessels)
    if command != "enhance":
        paths = {LANDMARK_TASK: landmark_model, ARTERY_TASK: artery_model}
        job = replace(job, anatomy={task: anatomy_model(task, paths[task]) for task in paths})
    options = RunOptions(
        masks=None if masks is None else Path(masks),
        pixel_size_um=None if pixel_size_um is None else check_pixel_size(pixel_size_um),
        redo_masks=redo_masks,
        scheduler=scheduler,
        cores=core_count(threads),
        progress=silently if progress is None else progress,
        report=_to_stderr if report is None else report,
    )
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    return run_job(job, given, Path(os.path.abspath(folder)), options)
