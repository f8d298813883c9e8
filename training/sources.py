"""Photographs at the working size, with their observers' labels or with a teacher's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retina_filters.base.arrays import Array, Box, FloatImage, Mask, Shape, whole
from retina_filters.base.image_rule import Photograph, as_photograph
from retina_filters.base.resample import resample_mask, resample_photograph, resample_plane
from retina_filters.datasets.sample import Sample
from retina_filters.files.masks import read_mask, read_same_size
from retina_filters.files.read import read_image
from retina_filters.models.field_preparation import FieldPreparation
from retina_filters.models.inference import model_probabilities
from retina_filters.models.network import NetworkModel
from retina_filters.models.prepared import enlargement, scaled_shape
from retina_filters.photograph.extent import FieldExtent, extent_of
from retina_filters.photograph.field import field_of
from retina_filters.photograph.fov import detect_fov
from retina_filters.segmentation.adaptation import View, best_answer
from retina_filters.segmentation.polarity import negative
from retina_filters.training.augment import Source

# The teacher's views: a zoom, and the steps along rows and columns, which mirror.
TEACHER_VIEWS = ((1, 1, 1), (1.12, -1, 1), (1.25, 1, -1))
TEACHER_SHARPENING = 1.3
TEACHER_LENIENCY = 0.05  # a mean over views is less sure of thin vessels than each view is


@dataclass(frozen=True)
class TrainingData:
    """Each set has an equal share. `teacher` labels the samples that have no label."""

    sets: Sequence[Sequence[Sample]]
    teacher: NetworkModel | None = None

    @property
    def samples(self) -> list[Sample]:
        return [sample for samples in self.sets for sample in samples]


def load_source(
    sample: Sample, preparation: FieldPreparation, teacher: NetworkModel | None, *, adaptive: bool
) -> Source:
    """An `adaptive` model is trained as it is run: on dark vessels, and crops at their scale."""
    if sample.label is None and teacher:
        img = read_image(sample.image)
        photo, inside = as_photograph(img), detect_fov(img).mask
        extent, view = extent_of(inside), View(photo, None)
        if adaptive:
            view = best_answer(teacher, _preparation_of(teacher), photo, inside, 1).view
        box = extent.box
        shape = preparation.working_shape(extent, preparation.magnification, view.field_diameter)
        soft_label = _model_label(teacher, view.photo, inside, box, shape)
    else:
        img, label, inside = sample.read()
        extent, view = extent_of(inside), View(as_photograph(img), None)
        if adaptive:
            view = _view_by_label(label, preparation, view.photo, inside, extent)
        box = extent.box
        shape = preparation.working_shape(extent, preparation.magnification, view.field_diameter)
        labels = [label]
        if sample.second_label:
            labels.append(read_same_size(read_mask, sample.second_label, label.shape))
        soft_label = np.mean([resample_plane(one, box, shape, 1) for one in labels], axis=0)
    return Source(
        rgb=as_bytes(resample_photograph(view.photo, box, shape, 1) / np.float32(65535)),
        label=as_bytes(soft_label),
        mask=as_bytes(resample_plane(inside, box, shape, 1)),
        magnified=max(shape) / max(preparation.working_shape(extent, 1, view.field_diameter)),
        enlarged=enlargement(box, shape),
    )


def _view_by_label(
    label: Mask, preparation: FieldPreparation, photo: Photograph, inside: Mask, extent: FieldExtent
) -> View:
    box = extent.box
    diameter = preparation.field_diameter(
        extent, lambda scale: resample_plane(label, box, scaled_shape(box, scale), 1)
    )
    is_bright = field_of(inside, photo, label).bright_vessels
    return View(negative(photo, inside, 1) if is_bright else photo, diameter)


def _preparation_of(teacher: NetworkModel) -> FieldPreparation:
    assert isinstance(teacher.preparation, FieldPreparation)  # the student's kind of network
    return teacher.preparation


def _model_label(
    teacher: NetworkModel, photo: Photograph, inside: Mask, box: Box, shape: Shape
) -> FloatImage:
    """The teacher's mean answer over mirrored and magnified views, made a little surer."""
    preparation = _preparation_of(teacher)
    cut = 0.5 if isinstance(teacher.threshold, str) else teacher.threshold
    answers = []
    for zoom, down, across in TEACHER_VIEWS:
        view = scaled_shape(box, zoom * max(shape) / max(box.shape))
        rgb = resample_photograph(photo, box, view, 1)
        inputs = preparation.inputs(
            rgb, resample_mask(inside, box, view, 1), enlargement(box, shape), 1
        )
        mirrored = np.ascontiguousarray(inputs[::down, ::across])
        answer = model_probabilities(teacher, mirrored, 1)[::down, ::across]
        answers.append(resample_plane(np.ascontiguousarray(answer), whole(answer), shape, 1))
    return np.asarray(
        0.5 + TEACHER_SHARPENING * (np.mean(answers, axis=0) - cut + TEACHER_LENIENCY)
    )


def as_bytes(plane: Array) -> Array:
    return np.asarray(np.rint(255 * plane.clip(0, 1)), np.uint8)
