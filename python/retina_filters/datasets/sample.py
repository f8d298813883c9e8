"""One labelled photograph, and the faults that a set of them can have."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retina_filters.base.arrays import Array, Mask
from retina_filters.base.image_rule import as_photograph, check_vessel_mask
from retina_filters.base.parallel import work_through
from retina_filters.files.masks import read_mask, read_same_size
from retina_filters.files.read import read_image
from retina_filters.photograph.fov import detect_fov


class DatasetError(ValueError):
    """Every fault found in a data set, one a line, and as the list `faults`."""

    def __init__(self, faults: Sequence[str]) -> None:
        super().__init__(faults)
        self.faults = list(faults)

    def __str__(self) -> str:
        return "\n  ".join([f"the data has {len(self.faults)} fault(s):", *self.faults])


@dataclass(frozen=True)
class Sample:
    """The files of one photograph.

    Attributes
    ----------
    name : str
        Unique in its set.
    image, label, fov, second_label : Path
        The last three are None where there is no such file. `label` is the first observer's.
    columns : mapping
        `split`, `patient` and `group` where they are known, and a manifest's other columns.
    note : str
        Why the label is missing, where the layout tells.
    """

    name: str
    image: Path
    label: Path | None
    fov: Path | None = None
    second_label: Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    note: str = field(default="", repr=False)

    def read(self) -> tuple[Array, Mask, Mask]:
        """The photograph, its label and its field of view, which is detected if it has no file."""
        img, label, fov = self.read_files()
        return img, label, detect_fov(img).mask if fov is None else fov

    def read_files(self) -> tuple[Array, Mask, Mask | None]:
        if self.label is None:
            raise ValueError(f"{self.name} has no label{self.note}")
        img = read_image(self.image)
        shape = as_photograph(img, self.name).shape
        label = read_same_size(read_mask, self.label, shape)
        fov = read_same_size(read_mask, self.fov, shape) if self.fov else None
        if fov is not None and not fov.any():
            raise ValueError(f"{self.fov} is an empty field of view")
        if not (label if fov is None else label & fov).any():
            raise ValueError(f"{self.label} is blank: it marks no vessel in the field of view")
        check_vessel_mask(label, fov, str(self.label))
        return img, label, fov


def check(
    samples: Sequence[Sample],
    threads: int,
    read: Callable[[Sample], object] = Sample.read_files,
    known: Iterable[str] = (),
) -> None:
    """Read every file, and raise all the faults at once."""
    outcomes = work_through(samples, lambda sample, _: read(sample), threads)
    if faults := [*known, *(outcome.reason for outcome in outcomes if outcome.reason)]:
        raise DatasetError(faults)
