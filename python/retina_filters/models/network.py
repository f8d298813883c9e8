"""A network with the preparation and the threshold that belong to it."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from retina_filters.base.checks import check_bool, check_choice, check_float
from retina_filters.filters.sizes import Sizes
from retina_filters.models.archive import write_model_file
from retina_filters.models.bridging import Bridging
from retina_filters.models.preparation import PREPARATIONS, Preparation

VESSEL_TASK, VESSEL_OUTPUT = "vessels", "vessel"
LANDMARK_TASK, ARTERY_TASK = "landmarks", "arteries"
TASK_OUTPUTS = {
    VESSEL_TASK: (VESSEL_OUTPUT,),
    LANDMARK_TASK: ("disc", "disc_center", "fovea", "temporal"),
    ARTERY_TASK: ("artery",),  # as against vein
}


def check_threshold(threshold: float | str) -> float | str:
    if isinstance(threshold, str):
        return check_choice("threshold", threshold, ["otsu"])
    return check_float("threshold", threshold, 0, 1)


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
    task : str
        What it is for. `segment` takes only "vessels".
    outputs : tuple of str
        A name for each channel of the logits.
    bridging : Bridging, or None
        How gaps in the mask are closed.
    adaptive : bool
        Whether it finds a picture's polarity, and a crop's scale, before it segments.
    quantised : bytes, or None
        The network in 8 bits, which the core runs in place of `graph` where the CPU allows.
    """

    graph: bytes = field(repr=False)
    weights: bytes = field(repr=False)
    preparation: Preparation
    stride: int
    threshold: float | str
    training_images: Mapping[str, str] = field(repr=False)
    recipe: Mapping[str, Any] = field(repr=False)
    task: str = VESSEL_TASK
    outputs: tuple[str, ...] = (VESSEL_OUTPUT,)
    bridging: Bridging | None = None
    adaptive: bool = False
    quantised: bytes | None = field(default=None, repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        settings = {
            "task": self.task,
            "outputs": self.outputs,
            "preparation": {"kind": self.preparation.kind} | asdict(self.preparation),
            "adaptive": self.adaptive,
            "bridging": self.bridging and asdict(self.bridging),
            "stride": self.stride,
            "threshold": self.threshold,
            "training_images": self.training_images,
            "recipe": self.recipe,
        }
        members = {"network.onnx": self.graph, "weights.npz": self.weights}
        members |= {"quantised.npz": self.quantised} if self.quantised else {}
        write_model_file(path, "unet", settings, members)

    @classmethod
    def from_parts(cls, settings: dict[str, Any], members: Mapping[str, bytes]) -> Self:
        preparation, threshold = settings["preparation"], settings["threshold"]
        if "sizes" in preparation:
            preparation["sizes"] = Sizes(**preparation["sizes"])
        kind = check_choice("preparation", preparation.pop("kind"), PREPARATIONS)
        return cls(
            graph=members["network.onnx"],
            weights=members["weights.npz"],
            preparation=PREPARATIONS[kind](**preparation),
            stride=settings["stride"],
            threshold=check_threshold(threshold),
            training_images=settings["training_images"],
            recipe=settings["recipe"],
            task=settings["task"],
            outputs=tuple(settings["outputs"]),
            bridging=settings["bridging"] and Bridging(**settings["bridging"]),
            adaptive=check_bool("adaptive", settings["adaptive"]),
            quantised=members.get("quantised.npz"),
        )
