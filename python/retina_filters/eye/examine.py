"""The whole job on one photograph. Nothing else works out an eye: a cohort calls this too."""

from __future__ import annotations

from dataclasses import replace

from numpy.typing import ArrayLike

from retina_filters.anatomy.arteries import classify, given_classes
from retina_filters.anatomy.landmarks import (
    NOT_FOUND,
    Landmarks,
    find_landmarks,
    given_disc,
    given_fovea,
)
from retina_filters.base.arrays import Mask
from retina_filters.base.checks import check_bool, check_choice
from retina_filters.base.image_rule import as_mask, check_vessel_mask
from retina_filters.base.masks import dilate
from retina_filters.base.threads import thread_count
from retina_filters.eye.result import Eye, Source
from retina_filters.files.formats.picture import Side
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.measurement.traits import check_pixel_size, traits_of
from retina_filters.models.loading import ModelLike, load_for_task
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK
from retina_filters.photograph.field import field_of
from retina_filters.photograph.fov import FieldOfView, given_or_detected
from retina_filters.segmentation.methods import Found, Method
from retina_filters.segmentation.segment import rated
from retina_filters.segmentation.segmenter import bind
from retina_filters.vessels.graph import trace

# Raise this when the same photograph and layers give another row or picture. Result folders then
# examine their photographs again, and keep their masks.
EXAMINE_VERSION = 1
FRINGE = 0.004  # radii of the field, by which two drawings of one vessel may differ


def examine(
    img: ImageLike,
    *,
    mask: ArrayLike | None = None,
    artery: ArrayLike | None = None,
    vein: ArrayLike | None = None,
    disc: ArrayLike | Landmarks | None = None,
    fovea: ArrayLike | None = None,
    side: Side | None = None,
    method: str | Method = "unet",
    model: ModelLike | None = None,
    artery_model: ModelLike | None = None,
    landmark_model: ModelLike | None = None,
    vessels_only: bool = False,
    pixel_size_um: float | None = None,
    threads: int | None = None,
) -> Eye:
    """Segment a fundus photograph and rate it; if it is sound, find its anatomy and measure it.

    Each of `mask`, `artery` and `vein`, `disc`, `fovea` and `side` replaces the step that would
    find it, and the later steps follow from it.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    mask : (H, W) mask, optional
        Vessels of your own.
    artery, vein : (H, W) masks, optional
        Give both or neither. A vessel's pixel that is in both, or in neither, has no class. They
        are cut to `mask`; without that, any of their vessels that the model missed are added.
    disc : (H, W) mask or Landmarks, optional
        The optic disc. A blank mask says that it is not in view.
    fovea : (float, float), optional
        Its row and column.
    side : {"left", "right"}, optional
        If the picture shows the other, the result is flagged "side_conflict".
    method, model
        As for `segment`.
    artery_model, landmark_model : path or the result of `load_model`, optional
        Files from `retina-filters train --task`. The defaults are the shipped ones.
    vessels_only : bool
        Leave out the disc, the fovea, and arteries and veins.
    pixel_size_um : float, optional
        The side of a pixel on the retina. It is never guessed, nor read from a DICOM file.
    threads : int, optional
        The default is `build_info().threads`.

    Returns
    -------
    Eye
        Check its `status` and `flags`. `to_dict()` gives its row of a table.

    References
    ----------
    Knudtson et al., 2003, for CRAE, CRVE and their ratio.

    Examples
    --------
    >>> import retina_filters as rf
    >>> eye = rf.examine(rf.datasets.sample_photograph())
    >>> eye.status, eye.landmarks.side
    ('ok', 'left')
    >>> round(eye.to_dict()["avr"], 1)
    0.7
    """
    _check_options(side, vessels_only, artery=artery, vein=vein, disc=disc, fovea=fovea)
    pixel_size_um = None if pixel_size_um is None else check_pixel_size(pixel_size_um)
    photo, threads = given_photograph(img), thread_count(threads)
    fov = given_or_detected(None, photo, threads)
    disc, fovea = given_disc(disc, fov.mask), given_fovea(fovea, photo.shape)

    source: Source
    if mask is None:
        found = bind(method, model).find(photo, fov.mask, threads)
        found, source = _with_missed_vessels(found, artery, vein, fov)
    else:
        found, source = Found(_given_vessels(mask, fov)), "given"
    vessels = found.mask
    classes = given_classes(artery, vein, vessels)
    field = field_of(fov.mask, photo, vessels)
    segmentation = rated(found, photo, fov, field, threads)

    reason, landmarks, measurements = segmentation.quality.reason, NOT_FOUND, None
    if not reason:
        graph = trace(vessels, field, photo, threads)
        if not vessels_only:
            network, _ = load_for_task(LANDMARK_TASK, landmark_model)
            landmarks = find_landmarks(network, photo, field, threads, disc, fovea)
            network, _ = load_for_task(ARTERY_TASK, artery_model)
            classes = classes or classify(network, photo, field, vessels, graph, threads)
        measurements = traits_of(vessels, field, graph, classes, landmarks.disc, pixel_size_um)

    classes = None if reason or not classes or classes.reason else classes
    return Eye(
        status="rejected" if reason else "ok",
        reason=reason,
        segmentation=segmentation,
        landmarks=replace(landmarks, side=side or landmarks.side),
        artery=classes.artery if classes else None,
        vein=classes.vein if classes else None,
        measurements=measurements,
        mask_source=source,
        pixel_size_um=pixel_size_um,
        has_side_conflict=bool(side and landmarks.side and side != landmarks.side),
    )


def _check_options(side: Side | None, vessels_only: bool, **anatomy: object) -> None:
    if side is not None:
        check_choice("side", side, ("left", "right"))
    given = [name for name, layer in anatomy.items() if layer is not None]
    if check_bool("vessels_only", vessels_only) and given:
        raise ValueError(f"{given[0]} does not go with vessels_only")


def _given_vessels(mask: ArrayLike, fov: FieldOfView) -> Mask:
    vessels = as_mask(mask, shape=fov.mask.shape)
    check_vessel_mask(vessels, fov.mask, "mask")
    return vessels & fov.mask


def _with_missed_vessels(
    found: Found, artery: ArrayLike | None, vein: ArrayLike | None, fov: FieldOfView
) -> tuple[Found, Source]:
    """Add the user's vessels that the model missed. Those that it found keep its outline."""
    if artery is None or vein is None:
        return found, "model"
    shape = found.mask.shape
    painted = _given_vessels(as_mask(artery, "artery", shape) | as_mask(vein, "vein", shape), fov)
    fringe = max(1, round(FRINGE * fov.radius))
    missed = painted > dilate(found.mask, fringe)
    if not missed.any():
        return found, "model"
    return found._replace(mask=found.mask | (painted & dilate(missed, fringe + 1))), "edited"
