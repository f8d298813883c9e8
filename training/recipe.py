"""All that decides a training run, apart from its data."""

from dataclasses import dataclass, field

from retina_filters.models.network import NetworkModel
from retina_filters.models.preparation import ColourPreparation, PaperPreparation, Preparation


@dataclass(frozen=True)
class Recipe:
    """The defaults are the shipped model's. A `PaperPreparation` selects the paper's network."""

    preparation: Preparation = field(default_factory=ColourPreparation)
    widths: tuple[int, ...] = (16, 32, 48, 64)
    steps: int = 60_000
    batch: int = 6
    learning_rate: float = 0.004
    seed: int = 0
    threshold: float | str = 0.5

    @property
    def stride(self) -> int:
        """The network's sides must be multiples of this."""
        return 4 if isinstance(self.preparation, PaperPreparation) else 2 ** len(self.widths)


def fine_tuning(parent: NetworkModel) -> Recipe:
    """The parent's network and preparation, for a short run at a lower rate."""
    return Recipe(
        preparation=parent.preparation,
        widths=tuple(parent.recipe["widths"]),
        steps=2000,
        batch=parent.recipe["batch"],
        learning_rate=parent.recipe["learning_rate"] / 4,
        threshold=parent.threshold,
    )
