"""The training loop, with checkpoints and learning curves."""

import hashlib
import io
import itertools
import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import keras
import numpy as np

from retina_filters.base.arrays import Array
from retina_filters.base.parallel import map_ahead
from retina_filters.datasets.anatomy import POINT_COLUMNS
from retina_filters.files.tables import write_table
from retina_filters.files.write import encode_figure, write_atomically
from retina_filters.training import optimiser
from retina_filters.training.architectures import ARCHITECTURES, for_training
from retina_filters.training.patches import Batch
from retina_filters.training.recipe import Recipe
from retina_filters.training.sources import TrainingData

BATCHES_AHEAD = 16
CHECKPOINT_STEPS = 500
CHECKPOINT_NAME = "checkpoint.npz"
CHECKPOINT_FORMAT = 3  # raise it when a step's batch or loss changes
Row = dict[str, float]


def fit(
    data: TrainingData,
    recipe: Recipe,
    folder: Path,
    *,
    start_from: list[Array] | None = None,
    validate: Callable[[list[Array]], Row] = lambda _: {},
    report: Callable[[Row], None] = lambda _: None,
) -> list[Array]:
    """The weights after training, which goes on from the checkpoint in `folder` if it has one."""
    network = for_training(recipe)
    if start_from is not None:
        network.set_weights(start_from)
    checkpoint = Checkpoint(folder, network, recipe, _identity(data, recipe, start_from))
    history = checkpoint.restore()
    batches = ARCHITECTURES[recipe.architecture].patches(data, recipe)
    done = int(history[-1]["step"]) if history else 0
    while done < recipe.steps:
        began, steps = time.monotonic(), range(done, min(done + CHECKPOINT_STEPS, recipe.steps))
        # Augmentation overlaps with training, on one thread: its pool of photographs has no lock.
        ready = map_ahead(batches, steps, workers=1, in_flight=1 + BATCHES_AHEAD)
        loss = float(np.mean([_learn_from(batch, network) for batch in ready]))
        if not np.isfinite(loss):
            raise ValueError(f"the loss became {loss} after step {done}; lower the learning rate")
        done = steps.stop
        seconds = time.monotonic() - began + (history[-1]["seconds"] if history else 0)
        checkpoint.update_result(done)
        history.append(
            {"step": done, "seconds": seconds, "loss": loss} | validate(checkpoint.result)
        )
        checkpoint.save(history)
        _write_curves(folder, history)
        report(history[-1])
    return checkpoint.result


def _learn_from(batch: Batch, network: keras.Model) -> float:
    """Take one step, and return that batch's loss."""
    network.reset_metrics()  # before 3.15, Keras reports the mean of all the steps so far
    return float(network.train_on_batch(*batch))


class Checkpoint:
    """The weights, the optimiser's state and the history, in one file.

    `result` is the weights, or their mean over the checkpoints since the learning rate began to
    fall. Where batch statistics are fixed, the mean scores better: the weights themselves follow
    the last few photographs.
    """

    def __init__(self, folder: Path, network: keras.Model, recipe: Recipe, identity: str) -> None:
        self._path = folder / CHECKPOINT_NAME
        self._variables = [*network.variables, *network.optimizer.variables]
        self._steps, self._identity = recipe.steps, identity
        self._network, self._is_averaged = network, recipe.fixed_statistics
        self.result: list[Array] = network.get_weights()

    def update_result(self, step: int) -> None:
        held = (1 - optimiser.WarmHoldDecay.FALL) * self._steps
        count = math.ceil(step / CHECKPOINT_STEPS) - math.floor(held / CHECKPOINT_STEPS)
        latest = self._network.get_weights()
        if self._is_averaged and count > 1:
            pairs = zip(self.result, latest, strict=True)
            latest = [mean + (weight - mean) / count for mean, weight in pairs]
        self.result = latest

    def save(self, history: list[Row]) -> None:
        record = json.dumps(
            {
                "format_version": CHECKPOINT_FORMAT,
                "identity": self._identity,
                "steps": self._steps,
                "history": history,
            }
        )
        buffer = io.BytesIO()
        state = map(keras.ops.convert_to_numpy, self._variables)
        np.savez(buffer, *state, *self.result, record=record)
        write_atomically(self._path, buffer.getvalue())

    def restore(self) -> list[Row]:
        if not self._path.exists():
            return []
        with np.load(self._path) as saved:
            record = json.loads(saved["record"].item())
            if (version := record.get("format_version", 1)) != CHECKPOINT_FORMAT:
                raise ValueError(
                    f"{self._path} has format version {version}, and this release resumes "
                    f"version {CHECKPOINT_FORMAT}; finish the run with the release that began it"
                )
            history: list[Row] = record["history"]
            if record["identity"] != self._identity:
                raise ValueError(f"{self._path} has other data or settings; use a new folder")
            held = (1 - optimiser.WarmHoldDecay.FALL) * min(self._steps, record["steps"])
            if record["steps"] != self._steps and history[-1]["step"] > held:
                raise ValueError(
                    f"{self._path} is too far into a run of {record['steps']} steps to change "
                    "its length; finish that run, and fine-tune its model"
                )
            arrays = (saved[f"arr_{index}"] for index in itertools.count())
            for variable in self._variables:
                variable.assign(next(arrays))
            self.result = list(itertools.islice(arrays, len(self.result)))
        return history


def _identity(data: TrainingData, recipe: Recipe, weights: list[Array] | None) -> str:
    digest = hashlib.sha256(json.dumps(asdict(replace(recipe, steps=0, threshold=0))).encode())
    for samples in data.sets:
        digest.update(b"set")
        for sample in samples:
            for path in filter(None, (sample.image, sample.label, sample.second_label, sample.fov)):
                digest.update(path.read_bytes())
            digest.update(
                " ".join(sample.columns.get(name, "") for name in POINT_COLUMNS).strip().encode()
            )
    for array in weights or ():
        digest.update(array.tobytes())
    return digest.hexdigest()


def _write_curves(folder: Path, history: list[Row]) -> None:
    from matplotlib.figure import Figure

    write_table(folder / "history.csv", history)
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for name in [name for name in history[-1] if name not in ("step", "seconds")]:
        axes.plot(
            *np.transpose([(row["step"], row[name]) for row in history if name in row]),
            ".-",
            label=name,
        )
    axes.set(xlabel="Step")
    axes.grid()
    axes.legend()
    write_atomically(folder / "curves.png", encode_figure(figure, 100))
