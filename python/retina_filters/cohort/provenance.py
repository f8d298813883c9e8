"""The one rule that tells, by its pixels, whether a layer is the model's, given or edited.

A layer's origin is the picture that the user gave, or else the model's. The picture in the folder
follows its origin while it holds the pixels that we put there. With any others it is the user's,
unless they are what its origin gives today: a sync tool may deliver pictures before the journal.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

from retina_filters.cohort.entry import GivenFile, LayerRecord, Origin, is_origin, is_untouched
from retina_filters.cohort.layers import Layer, Plane
from retina_filters.cohort.subject import Subject
from retina_filters.eye.result import Source
from retina_filters.files.names import MASK


class Made(NamedTuple):
    """An origin's pixels."""

    plane: Plane
    source: Source
    flags: frozenset[str] = frozenset()


class Recipe(NamedTuple):
    """What a layer is made from today. `make` is None if it cannot be made."""

    model: str
    given: GivenFile | None
    make: Callable[[], Made] | None

    @property
    def hashes(self) -> tuple[str, str]:
        return self.model, self.given["hash"] if self.given else ""


class TrackedLayer:
    """One layer of one photograph, from its picture in the folder to the pixels that count."""

    def __init__(self, layer: Layer, subject: Subject) -> None:
        self.layer, self._subject = layer, subject
        self.before = subject.layers.get(layer.suffix)
        self.origin = self.before["origin"] if self.before else None
        self.path = subject.path_of(layer.suffix)
        self.is_there = layer.suffix in subject.entry["files"]
        self.is_untouched = self.before is not None and is_untouched(subject.entry, layer.suffix)

    @functools.cached_property
    def standing(self) -> Plane:
        """The picture in the folder."""
        return self._subject.read(self.layer, self.path, was_ours=self.origin is not None)

    @functools.cached_property
    def is_users(self) -> bool:
        """Whether the folder has a picture, with other pixels than we put there."""
        if self.before and self.is_untouched:
            return not is_origin(self.before)
        return self.is_there and not (self.origin and self.origin["pixels"] == self.standing.digest)

    @property
    def is_newly_edited(self) -> bool:
        if not (self.before and self.is_there) or self.is_untouched:
            return False
        return self.standing.digest != self.before["pixels"]

    def follows(self, recipe: Recipe) -> bool:
        """Return True if the layer's origin came from this very model and given picture."""
        origin = self.origin
        return origin is not None and (origin["model"], origin["given"]) == recipe.hashes

    def take(self, recipe: Recipe, made: Made) -> Plane:
        """Make these pixels the layer's origin."""
        model, given = recipe.hashes
        self.origin = Origin(pixels=made.plane.digest, source=made.source, model=model, given=given)
        if made.flags:
            self.origin["flags"] = sorted(made.flags)
        return made.plane

    def settle(self, plane: Plane, recipe: Recipe) -> LayerRecord:
        """Say where the pixels that count came from."""
        if self.is_users and recipe.make and self._may_be_origin(plane, recipe):
            made = recipe.make()
            if made.plane.digest in (plane.digest, self.origin and self.origin["pixels"]):
                self.take(recipe, made)
            elif recipe.given and not recipe.model:
                raise ValueError(
                    f"it has two masks of yours, {recipe.given['path']} and {self.path}; remove one"
                )
        return LayerRecord(pixels=plane.digest, origin=self.origin)

    def _may_be_origin(self, plane: Plane, recipe: Recipe) -> bool:
        """Return True if the origin may give other pixels than it did, and so must be compared."""
        if not recipe.model:
            return not self.follows(recipe)
        is_new = not self.before or plane.digest != self.before["pixels"]
        # The models' anatomy changes with the mask.
        return is_new and (self.layer.suffix != MASK or not self.follows(recipe))

    def holds(self, plane: Plane) -> bool:
        """Return True if the picture in the folder can stay."""
        if self.before and self.is_untouched and self.before["pixels"] == plane.digest:
            return True
        is_unread = not self.is_there or (self.is_untouched and not self.is_users)
        return not is_unread and self.standing.is_tidy and self.standing.digest == plane.digest
