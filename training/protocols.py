"""The experiments of Dharmawan et al. 2019, section II-D."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from retina_filters.datasets import Fold, Sample, k_fold, leave_one_out, standard_split
from retina_filters.filters.sizes import PRESETS
from retina_filters.models.preparation import PaperPreparation
from retina_filters.training.recipe import Recipe

PATCHES_PER_IMAGE = 9500
# The paper gives neither these nor its optimiser.
BATCH = 32
EPOCHS = 10


@dataclass(frozen=True)
class Protocol:
    preset: str
    folds: Callable[[Sequence[Sample]], list[Fold]]
    reduction: int = 1
    rim: int = 2

    def recipe(self, training_images: int, *, clahe_only: bool) -> Recipe:
        source = "clahe" if clahe_only else "enhanced"
        return Recipe(
            architecture="paper",
            preparation=PaperPreparation(PRESETS[self.preset], source, self.reduction, self.rim),
            steps=EPOCHS * PATCHES_PER_IMAGE * training_images // BATCH,
            batch=BATCH,
            learning_rate=0.001,
            threshold="otsu",
            bridging=None,
            adaptive=False,
        )


PROTOCOLS = {
    "drive": Protocol("drive", lambda samples: [standard_split(samples)]),
    "stare": Protocol("stare", leave_one_out),
    "stare-split": Protocol("stare", lambda samples: [standard_split(samples)]),
    "hrf": Protocol("hrf", k_fold, reduction=4, rim=8),
}
