"""All that decides a training run, apart from its data."""

from dataclasses import dataclass, field

from retina_filters.models.bridging import Bridging
from retina_filters.models.field_preparation import GreyPreparation
from retina_filters.models.network import ARTERY_TASK, LANDMARK_TASK, VESSEL_TASK, NetworkModel
from retina_filters.models.preparation import AnatomyPreparation, Preparation


@dataclass(frozen=True)
class Recipe:
    """The defaults train a network like the shipped one from scratch.

    `architecture` is a name in `ARCHITECTURES`. With `fixed_statistics`, batch normalisation keeps
    the means and variances that it starts from. With `bfloat16`, the weights stay in 32 bits.
    """

    architecture: str = "residual"
    preparation: Preparation = field(default_factory=GreyPreparation)
    widths: tuple[int, ...] = (16, 32, 48, 64)
    steps: int = 60_000
    batch: int = 6
    learning_rate: float = 0.004
    fixed_statistics: bool = False
    bfloat16: bool = False
    seed: int = 0
    threshold: float | str = 0.5
    bridging: Bridging | None = field(default_factory=Bridging)
    adaptive: bool = True


ANATOMY_WIDTHS = (16, 32, 32, 48, 48)
RECIPES = {
    VESSEL_TASK: Recipe(),
    LANDMARK_TASK: Recipe(
        LANDMARK_TASK,
        AnatomyPreparation(288),
        ANATOMY_WIDTHS,
        steps=10_000,
        batch=3,
        bridging=None,
        adaptive=False,
    ),
    ARTERY_TASK: Recipe(
        ARTERY_TASK,
        AnatomyPreparation(768, vessel_input=True),
        ANATOMY_WIDTHS,
        steps=10_000,
        batch=4,
        bridging=None,
        adaptive=False,
    ),
}

# These go into the model's own settings, and the rest into its record of how it was trained.
INFERENCE_SETTINGS = ("preparation", "threshold", "bridging", "adaptive")


def fine_tuning(parent: NetworkModel) -> Recipe:
    """The parent's network and settings, for a short run at a lower rate."""
    return Recipe(
        architecture=parent.recipe["architecture"],
        widths=tuple(parent.recipe["widths"]),
        steps=2000,
        batch=parent.recipe["batch"],
        learning_rate=parent.recipe["learning_rate"] / 4,
        fixed_statistics=True,
        **{name: getattr(parent, name) for name in INFERENCE_SETTINGS},
    )
