"""Finds the polarity and the scale at which a network should see a picture."""

import functools
from typing import NamedTuple

from retina_filters.base.arrays import FloatImage, Mask, Shape
from retina_filters.base.image_rule import Photograph
from retina_filters.models.field_preparation import FieldPreparation
from retina_filters.models.inference import model_probabilities
from retina_filters.models.network import NetworkModel
from retina_filters.models.prepared import Prepared, scaled_shape
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.scale import MIN_CRISPNESS, crispness
from retina_filters.segmentation.polarity import has_plainly_dark_vessels, negative


class View(NamedTuple):
    """`photo` has dark vessels. `field_diameter` is None where a crop's could not be found."""

    photo: Photograph
    field_diameter: float | None


class Answer(NamedTuple):
    view: View
    prepared: Prepared
    output: FloatImage


def best_answer(
    model: NetworkModel,
    preparation: FieldPreparation,
    photo: Photograph,
    inside: Mask,
    threads: int,
) -> Answer:
    """Where the polarity is in doubt, the negative is tried too, and the crisper map wins."""
    extent = extent_of(inside)
    box = extent.box

    def answer_for(picture: Photograph) -> Answer:
        @functools.cache  # the size that is chosen has often been tried
        def run(shape: Shape) -> tuple[Prepared, FloatImage]:
            prepared = preparation.prepare_at(picture, inside, box, shape, threads)
            return prepared, model_probabilities(model, prepared.inputs, threads, prepared.mask)

        diameter = preparation.field_diameter(
            extent, lambda scale: _within_field(*run(scaled_shape(box, scale)))
        )
        shape = preparation.working_shape(extent, preparation.magnification, diameter)
        return Answer(View(picture, diameter), *run(shape))

    dark = answer_for(photo)
    if has_plainly_dark_vessels(photo, inside, box, threads):
        return dark
    bright = answer_for(negative(photo, inside, threads))
    as_dark, as_bright = (
        crispness(_within_field(one.prepared, one.output)) for one in (dark, bright)
    )
    return bright if as_bright > max(as_dark, MIN_CRISPNESS) else dark


def _within_field(prepared: Prepared, output: FloatImage) -> FloatImage:
    return output * prepared.mask
