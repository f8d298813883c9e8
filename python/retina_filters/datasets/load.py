"""Finds a data set from its name or its path."""

from __future__ import annotations

import os
from pathlib import Path

from retina_filters.base.threads import core_count
from retina_filters.datasets.custom import from_folders, from_manifest
from retina_filters.datasets.sample import Sample, check
from retina_filters.datasets.splits import in_split
from retina_filters.datasets.standard import STANDARD


def load_dataset(
    source: str | os.PathLike[str],
    *,
    split: str = "all",
    data: str | os.PathLike[str] | None = None,
) -> list[Sample]:
    """List a data set, once every file of it has been read and checked.

    Parameters
    ----------
    source : str or path
        "DRIVE", "STARE", "HRF", "CHASE_DB1" or "FIVES"; or a folder in the layout of one of them;
        or a folder with `images/`, `labels/` and perhaps `fov/`; or a manifest.
    split : str
        "train", "validation", "test" or "all".
    data : path, optional
        The folder that holds the named sets. The default is $RETINA_FILTERS_DATA.

    Returns
    -------
    list of Sample
        The files of each photograph.

    Raises
    ------
    DatasetError
        Names each missing label, size mismatch and unreadable file.

    Examples
    --------
    >>> import retina_filters as rf
    >>> import shutil
    >>> from pathlib import Path
    >>> path = rf.datasets.sample_photograph()
    >>> Path("mine/images").mkdir(parents=True, exist_ok=True)
    >>> _ = shutil.copy(path, "mine/images/1.jpg")
    >>> rf.write_mask("mine/labels/1.png", rf.segment(path).mask)
    >>> [sample.label.name for sample in rf.datasets.load_dataset("mine")]
    ['1.png']
    """
    samples = in_split(find_samples(source, data), split)
    check(samples, core_count(None))
    return samples


def find_samples(
    source: str | os.PathLike[str], data: str | os.PathLike[str] | None = None
) -> list[Sample]:
    """The samples, unchecked."""
    path = _locate(os.fspath(source), data or os.environ.get("RETINA_FILTERS_DATA"))
    if path.is_file():
        samples = from_manifest(path)
    else:
        layouts = (layout(path) for layout in (*STANDARD.values(), from_folders))
        samples = next(filter(None, layouts), [])
    if not samples:
        raise ValueError(
            f"found no labelled photographs in {path}: expected the layout of "
            f"{', '.join(STANDARD)}, folders named images and labels, or a manifest"
        )
    return samples


def _locate(source: str, data: str | os.PathLike[str] | None) -> Path:
    def plain(name: str) -> str:
        return "".join(filter(str.isalpha, name.upper())).removesuffix("DB")

    is_named = source.replace("-", "_").isidentifier() and plain(source) in map(plain, STANDARD)
    if is_named and data:
        for folder in sorted(Path(data).iterdir()):
            if folder.is_dir() and plain(folder.name) == plain(source):
                return folder
    if Path(source).exists():
        return Path(source)
    if not is_named:
        raise ValueError(f"{source} does not exist, and is not one of {', '.join(STANDARD)}")
    raise ValueError(
        f"{data} has no folder named {source}"
        if data
        else f"to find {source}, give its folder, or its parent as --data or RETINA_FILTERS_DATA"
    )
