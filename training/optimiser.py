"""The optimiser and its schedule."""

from typing import Any

import keras
from keras import ops

Tensor = Any


class WarmHoldDecay(keras.optimizers.schedules.LearningRateSchedule):  # type: ignore[misc]
    """Rises for up to 100 steps, holds, and falls to zero over the last 40%.

    Until the fall, a run does not depend on its length, so it can be resumed with more steps.
    """

    FALL = 0.4

    def __init__(self, peak: float, steps: int) -> None:
        self.peak, self.steps = peak, steps

    def __call__(self, step: Tensor) -> Tensor:
        done = ops.cast(step, "float32")
        rising = (done + 1) / min(100, max(10, 1 + self.steps // 10))
        falling = (self.steps - done) / (self.FALL * self.steps)
        return self.peak * ops.clip(ops.minimum(rising, falling), 0, 1)

    def get_config(self) -> dict[str, float]:
        return {"peak": self.peak, "steps": self.steps}


class ConvolutionMuon(keras.optimizers.AdamW):  # type: ignore[misc]
    """Muon (orthogonalised momentum) for convolution kernels, and AdamW for all else.

    Keras's own Muon leaves four-dimensional kernels to AdamW.
    """

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        if len(variable.shape) != 4 or min(variable.shape[2:]) < 4:
            super().update_step(gradient, variable, learning_rate)
            return
        momentum = self._momentums[self._get_variable_index(variable)]
        self.assign(momentum, 0.9 * momentum + gradient)
        x = ops.reshape(gradient + 0.9 * momentum, (-1, variable.shape[-1]))
        x = x / (ops.sqrt(ops.sum(x * x)) + 1e-12)
        for _ in range(5):  # Newton-Schulz: drives every singular value towards 1
            gram = ops.matmul(ops.transpose(x), x)
            x = 3.4445 * x + ops.matmul(x, 2.0315 * ops.matmul(gram, gram) - 4.775 * gram)
        like_adam = 0.2 * max(x.shape) ** 0.5
        self.assign_sub(variable, learning_rate * like_adam * ops.reshape(x, variable.shape))
