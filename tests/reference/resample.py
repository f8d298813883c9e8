import numpy as np


def weights(old, new):
    """The (new, old) matrix that resizes one axis."""
    step, index = old / new, np.arange(new)[:, None]
    if step > 1:
        pixel = np.arange(old)
        overlap = np.minimum(pixel + 1, (index + 1) * step) - np.maximum(pixel, index * step)
        return overlap.clip(0) / step
    pixel = np.arange(-2, old + 2)
    d = abs(pixel - ((index + 0.5) * step - 0.5))
    cubic = np.select(
        [d < 1, d < 2], [1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2]
    )
    return cubic @ np.eye(old)[pixel.clip(0, old - 1)]


def resample(pixels, shape):
    down, across = (weights(old, new) for old, new in zip(pixels.shape, shape, strict=False))
    return np.einsum("ia,ab...,jb->ij...", down, pixels.astype(float), across, optimize=True)
