"""Finds the layers that count for one photograph, and makes its mask and its classes agree."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retina_filters.anatomy.arteries import UNDECIDED
from retina_filters.base.arrays import Array
from retina_filters.cohort.content import DIGEST_LENGTH, stamp_of
from retina_filters.cohort.entry import GivenFile, LayerRecord, is_origin
from retina_filters.cohort.layers import LAYERS, Plane
from retina_filters.cohort.layout import MEASURED
from retina_filters.cohort.provenance import Made, Recipe, TrackedLayer
from retina_filters.cohort.subject import Subject
from retina_filters.eye.result import Eye
from retina_filters.files.masks import read_mask
from retina_filters.files.names import CLASSES, DISC, MASK
from retina_filters.models.network import VESSEL_TASK


class Settled(NamedTuple):
    eye: Eye
    mask: Plane
    layers: dict[str, LayerRecord]
    pictures: dict[str, bytes]  # by suffix, those that must be written
    edits: int  # pictures that the user changed since the last run


def settle(subject: Subject) -> Settled:
    """Examine the photograph with its layers, and tell where each came from."""
    suffixes = LAYERS if subject.has_anatomy else [MASK]
    tracked = {suffix: TrackedLayer(LAYERS[suffix], subject) for suffix in suffixes}
    mask_recipe = _mask_recipe(subject, tracked[MASK])
    mask = unpainted = _current_mask(subject, tracked[MASK], mask_recipe)
    if subject.has_anatomy and (tracked[CLASSES].is_users or tracked[CLASSES].is_newly_edited):
        mask = _with_strokes_on_classes(subject, tracked[CLASSES], mask)
    records = {MASK: tracked[MASK].settle(mask, mask_recipe)}
    planes, not_the_models = {MASK: mask}, {}

    for suffix, layer in tracked.items():
        if suffix == MASK:
            continue
        recipe = _anatomy_recipe(subject, layer, mask, is_edited=not is_origin(records[MASK]))
        assert recipe.make
        if layer.is_users:
            plane = _fitted(subject, layer, layer.standing, mask, asks_model=bool(layer.before))
        else:
            plane = layer.take(recipe, recipe.make())
        planes[suffix], records[suffix] = plane, layer.settle(plane, recipe)
        if recipe.given or not is_origin(records[suffix]):
            not_the_models[suffix] = plane
    if subject.has_anatomy:
        records[CLASSES]["vessels"] = mask.digest

    edits = [
        layer.is_newly_edited
        and (not is_origin(records[suffix]) or (suffix == CLASSES and mask is not unpainted))
        for suffix, layer in tracked.items()
    ]
    return Settled(
        subject.examined(mask, not_the_models.get(CLASSES), not_the_models.get(DISC)),
        mask,
        records,
        {
            suffix: layer.layer.encode(planes[suffix].pixels)
            for suffix, layer in tracked.items()
            if not layer.holds(planes[suffix])
        },
        sum(edits),
    )


def _mask_recipe(subject: Subject, tracked: TrackedLayer) -> Recipe:
    entry, job = subject.entry, subject.job
    given, classes = entry["given"].get(MASK), entry["given"].get(CLASSES)
    if subject.is_mask_alone:
        given = GivenFile(path=entry["source"], stamp="", hash=entry["sha256"][:DIGEST_LENGTH])
    elif not (given or job.method or (tracked.origin and tracked.origin["model"])):
        given = classes  # `measure` takes the vessels from it too
    if given:
        path = Path(given["path"])
        return Recipe("", given, lambda: Made(tracked.read(path), "given"))

    def segment() -> Made:
        painted = (
            TrackedLayer(LAYERS[CLASSES], subject).read(Path(classes["path"])) if classes else None
        )
        eye = subject.examined(None, painted)
        found = eye.segmentation
        return Made(Plane(found.mask), eye.mask_source, found.flags - found.quality.flags)

    classes = classes if subject.has_anatomy else None
    model = job.model_hashes[VESSEL_TASK]
    return Recipe(model, classes, segment if job.method else None)


def _current_mask(subject: Subject, tracked: TrackedLayer, recipe: Recipe) -> Plane:
    """Return the mask in the folder if it is the user's or is current, and else make a new one."""
    origin = tracked.origin
    if tracked.is_users:
        return tracked.standing
    if tracked.is_there and origin:
        is_current = tracked.follows(recipe) and tracked.standing.digest == origin["pixels"]
        if is_current or (not recipe.make and origin["model"] in ("", recipe.model)):
            origin["pixels"] = tracked.standing.digest
            return tracked.standing
    if recipe.make:
        return tracked.take(recipe, recipe.make())
    if tracked.is_there:
        raise ValueError("its mask is from the model before this one; run segment to finish")
    raise ValueError("it has no mask; name one in a manifest's mask column, or with --masks")


def _with_strokes_on_classes(subject: Subject, classes: TrackedLayer, mask: Plane) -> Plane:
    """Add to the mask what the user painted into the classes, and take out what they erased."""
    painted = Plane(classes.standing.pixels > 0)
    before = classes.before.get("vessels") if classes.before else None
    if before is None or painted.digest in (before, mask.digest):
        return mask
    if before == mask.digest:
        return painted
    # Both pictures have changed, and only the mask that they came from tells who changed what.
    with suppress(OSError, ValueError):
        if (base := Plane(read_mask(subject.folder / MEASURED / before))).digest == before:
            return Plane(np.where(painted.pixels != base.pixels, painted.pixels, mask.pixels))
    return mask


def _anatomy_recipe(
    subject: Subject, tracked: TrackedLayer, mask: Plane, *, is_edited: bool
) -> Recipe:
    """`is_edited` says whether the mask is the user's."""
    layer, given = tracked.layer, subject.entry["given"].get(tracked.layer.suffix)

    def by_model() -> Made:
        return Made(Plane(layer.found_in(subject.examined(mask))), "model")

    if not given:
        return Recipe(subject.job.model_hashes[layer.task], None, by_model, follows_mask=True)

    def from_given() -> Made:
        has_copy = tracked.is_there and not tracked.is_users and tracked.follows(recipe)
        is_reachable = bool(stamp_of(given["path"]))
        plane = (
            tracked.standing if has_copy and not is_reachable else tracked.read(Path(given["path"]))
        )
        if has_copy and is_edited:  # the copy has the classes of the vessels that the user added
            plane = Plane(np.where(plane.pixels, plane.pixels, tracked.standing.pixels))
        return Made(
            _fitted(subject, tracked, plane, mask, asks_model=has_copy and is_edited), "given"
        )

    recipe = Recipe("", given, from_given)
    return recipe


def _fitted(
    subject: Subject, tracked: TrackedLayer, plane: Plane, mask: Plane, *, asks_model: bool
) -> Plane:
    """Cut the classes to the mask. The vessels that they lack get the model's class, or none."""
    if tracked.layer.suffix != CLASSES:
        return plane
    labels: Array = plane.pixels * mask.pixels
    if (lacking := mask.pixels & (labels == 0)).any():
        found = tracked.layer.found_in(subject.examined(mask))[lacking] if asks_model else 0
        labels[lacking] = np.where(found, found, UNDECIDED)
    return Plane(labels)
