"""A network with the preparation and the threshold that belong to it."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from retina_filters.base.checks import check_float
from retina_filters.filters.sizes import Sizes
from retina_filters.models.archive import write_model_file
from retina_filters.models.preparation import ColourPreparation, PaperPreparation, Preparation

PREPARATIONS: dict[str, type[Preparation]] = {
    "colour": ColourPreparation,
    "paper": PaperPreparation,
}


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """A trained network.

    Attributes
    ----------
    graph : bytes
        ONNX, from (1, height, width, channels) to logits. Sides are multiples of `stride`.
    weights : bytes
        The same weights as Keras orders them, in an .npz archive, for fine-tuning.
    threshold : float or "otsu"
    training_images : mapping
        From each photograph's fingerprint to its name.
    recipe : mapping
        How it was trained.
    """

    graph: bytes = field(repr=False)
    weights: bytes = field(repr=False)
    preparation: Preparation
    stride: int
    threshold: float | str
    training_images: Mapping[str, str] = field(repr=False)
    recipe: Mapping[str, Any] = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        kind = next(name for name, cls in PREPARATIONS.items() if isinstance(self.preparation, cls))
        settings = {
            "preparation": {"kind": kind} | asdict(self.preparation),
            "stride": self.stride,
            "threshold": self.threshold,
            "training_images": self.training_images,
            "recipe": self.recipe,
        }
        write_model_file(
            path, "unet", settings, {"network.onnx": self.graph, "weights.npz": self.weights}
        )

    @classmethod
    def from_parts(cls, settings: dict[str, Any], members: Mapping[str, bytes]) -> Self:
        preparation, threshold = settings["preparation"], settings["threshold"]
        preparation["sizes"] = Sizes(**preparation["sizes"])
        return cls(
            graph=members["network.onnx"],
            weights=members["weights.npz"],
            preparation=PREPARATIONS[preparation.pop("kind")](**preparation),
            stride=settings["stride"],
            threshold=threshold
            if threshold == "otsu"
            else check_float("threshold", threshold, 0, 1),
            training_images=settings["training_images"],
            recipe=settings["recipe"],
        )
