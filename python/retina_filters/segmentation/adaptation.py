"""Finds the polarity and the scale at which a network should see a picture."""

from typing import NamedTuple

import numpy as np

from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.image_rule import Photograph
from retina_filters.models.inference import model_probabilities
from retina_filters.models.network import NetworkModel
from retina_filters.models.preparation import FieldPreparation, scaled_shape
from retina_filters.photograph.extent import extent_of
from retina_filters.segmentation.polarity import has_plainly_dark_vessels, negative

POLARITY_TRIAL_SCALE = 0.5  # of the working size
SURE = 0.9  # a probability
# Angiograms are rare, so the negative must show this many times as much sure vessel.
BRIGHT_MARGIN = 1.5


class View(NamedTuple):
    """`photo` has dark vessels. `field_diameter` is None where a crop's could not be found."""

    photo: Photograph
    bright_vessels: bool
    field_diameter: float | None


def best_view(
    model: NetworkModel,
    preparation: FieldPreparation,
    photo: Photograph,
    inside: Mask,
    threads: int,
) -> View:
    extent = extent_of(inside)

    def trial(picture: Photograph, scale: float) -> FloatImage:
        shape = scaled_shape(extent.box, scale)
        prepared = preparation.prepare_at(picture, inside, extent.box, shape, threads)
        return np.asarray(model_probabilities(model, prepared.inputs, threads) * prepared.mask)

    def scaled(picture: Photograph, is_bright: bool) -> View:
        diameter = preparation.field_diameter(inside, lambda scale: trial(picture, scale) > 0.5)
        return View(picture, is_bright, diameter)

    dark = scaled(photo, False)
    if has_plainly_dark_vessels(photo, inside, threads):
        return dark
    bright = scaled(negative(photo, inside, threads), True)
    # One scale for both, and the coarser: there, each still sees the major vessels if it has any.
    diameter = max(view.field_diameter or extent.assumed_diameter for view in (dark, bright))
    scale = preparation.diameter / diameter * (1 if extent.is_crop else POLARITY_TRIAL_SCALE)
    as_dark, as_bright = (
        np.count_nonzero(trial(view.photo, scale) > SURE) for view in (dark, bright)
    )
    return bright if as_bright > BRIGHT_MARGIN * as_dark else dark
