"""Finds the layers that count for one photograph, and examines it with them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.cohort.entry import GivenFile, LayerRecord, is_origin
from retina_filters.cohort.layers import ANATOMY_LAYERS, LAYERS, Plane
from retina_filters.cohort.merging import classes_on_mask, mask_with_strokes, measured_mask
from retina_filters.cohort.provenance import Made, Recipe, TrackedLayer
from retina_filters.cohort.subject import Subject
from retina_filters.eye.result import Eye
from retina_filters.files.content import DIGEST_LENGTH, stamp_of
from retina_filters.files.names import CLASSES, MASK
from retina_filters.models.network import VESSEL_TASK


class Settled(NamedTuple):
    eye: Eye
    mask: Plane
    layers: dict[str, LayerRecord]
    pictures: dict[str, bytes]  # by suffix, those that must be written
    edits: int  # pictures that the user changed since the last run


def settle(subject: Subject) -> Settled:
    """Settle the mask, then the anatomy on that mask, and tell where each layer came from."""
    anatomy = ANATOMY_LAYERS if subject.has_anatomy else ()
    tracked = {suffix: TrackedLayer(LAYERS[suffix], subject) for suffix in (MASK, *anatomy)}

    recipe = _mask_recipe(subject, tracked[MASK])
    mask = unpainted = _current_mask(tracked[MASK], recipe)

    def earlier_mask(digest: str) -> Plane | None:
        copy = measured_mask(subject.folder, digest, unpainted.pixels.shape)
        return copy or (recipe.make().plane if recipe.make else None)

    if (classes := tracked.get(CLASSES)) and (classes.is_users or classes.is_newly_edited):
        agreed = classes.before.get("vessels") if classes.before else None
        mask = mask_with_strokes(mask, classes.standing, agreed, earlier_mask)
    planes, records = {MASK: mask}, {MASK: tracked[MASK].settle(mask, recipe)}

    for suffix in anatomy:
        planes[suffix], records[suffix] = _settle_anatomy(
            subject, tracked[suffix], mask, is_mask_edited=not is_origin(records[MASK])
        )
    if classes:
        records[CLASSES]["vessels"] = mask.digest

    # The models' own anatomy is left to `examine`, which then also says why any of it is lacking.
    theirs = [
        one for one in anatomy if one in subject.entry["given"] or not is_origin(records[one])
    ]
    eye = subject.examined({suffix: planes[suffix] for suffix in (MASK, *theirs)})
    pictures = {
        suffix: LAYERS[suffix].encode(plane.pixels)
        for suffix, plane in planes.items()
        if not tracked[suffix].holds(plane)
    }
    in_effect = {suffix for suffix in records if not is_origin(records[suffix])}
    in_effect |= set() if mask is unpainted else {CLASSES}
    edits = sum(tracked[suffix].is_newly_edited for suffix in in_effect)
    return Settled(eye, mask, records, pictures, edits)


def _mask_recipe(subject: Subject, tracked: TrackedLayer) -> Recipe:
    entry, job = subject.entry, subject.job
    given, classes = entry["given"].get(MASK), entry["given"].get(CLASSES)
    if subject.is_mask_alone:
        given = GivenFile(path=entry["source"], stamp="", hash=entry["sha256"][:DIGEST_LENGTH])
    elif not (given or job.method or (tracked.origin and tracked.origin["model"])):
        given = classes  # `measure` takes the vessels from it too
    if given:
        path = Path(given["path"])
        return Recipe("", given, lambda: Made(subject.read(LAYERS[MASK], path), "given"))

    def segment() -> Made:
        """Given classes may hold vessels that the model misses."""
        layers = {CLASSES: subject.read(LAYERS[CLASSES], Path(classes["path"]))} if classes else {}
        eye = subject.examined(layers)
        found = eye.segmentation
        return Made(Plane(found.mask), eye.mask_source, found.flags - found.quality.flags)

    classes = classes if subject.has_anatomy else None
    return Recipe(job.model_hashes[VESSEL_TASK], classes, segment if job.method else None)


def _current_mask(tracked: TrackedLayer, recipe: Recipe) -> Plane:
    """Return the mask in the folder if it is the user's or is current, and else make a new one."""
    if tracked.is_users:
        return tracked.standing
    if tracked.is_there and (origin := tracked.origin):
        is_current = tracked.follows(recipe) and tracked.standing.digest == origin["pixels"]
        is_all_we_have = not recipe.make and origin["model"] in ("", recipe.model)
        if is_current or is_all_we_have:
            origin["pixels"] = tracked.standing.digest  # it may have been stretched
            return tracked.standing
    if recipe.make:
        return tracked.take(recipe, recipe.make())
    if tracked.is_there:
        raise ValueError("its mask is from the model before this one; run segment to finish")
    raise ValueError("it has no mask; name one in a manifest's mask column, or with --masks")


def _settle_anatomy(
    subject: Subject, tracked: TrackedLayer, mask: Plane, *, is_mask_edited: bool
) -> tuple[Plane, LayerRecord]:
    layer, given = tracked.layer, subject.entry["given"].get(tracked.layer.suffix)

    def by_model() -> Array:
        return layer.found_in(subject.examined({MASK: mask}))

    def on_mask(plane: Plane, *, asks_model: bool) -> Plane:
        if layer.suffix != CLASSES:
            return plane
        return classes_on_mask(plane, mask, by_model if asks_model else None)

    def make() -> Made:
        if not given:
            return Made(Plane(by_model()), "model")
        has_copy = tracked.is_there and not tracked.is_users and tracked.follows(recipe)
        if has_copy and not stamp_of(given["path"]):
            plane = tracked.standing
        else:
            plane = subject.read(layer, Path(given["path"]))
        if has_copy and is_mask_edited:  # the copy has the classes of the vessels that were added
            plane = Plane(np.where(plane.pixels, plane.pixels, tracked.standing.pixels))
        return Made(on_mask(plane, asks_model=has_copy and is_mask_edited), "given")

    recipe = Recipe("" if given else subject.job.model_hashes[layer.task], given, make)
    if tracked.is_users:
        plane = on_mask(tracked.standing, asks_model=tracked.before is not None)
    else:
        plane = tracked.take(recipe, make())
    return plane, tracked.settle(plane, recipe)
