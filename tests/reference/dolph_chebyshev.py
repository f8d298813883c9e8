import numpy as np


def kernel(scale, width, length, angle, size):
    """Equations 2-10 as printed, centred and normalised."""
    y, x = np.mgrid[:size, :size] - size // 2
    across = x * np.cos(angle) - y * np.sin(angle)
    along = x * np.sin(angle) + y * np.cos(angle)
    support = (abs(across) <= width / 2 + 1e-9) & (abs(along) <= length / 2 + 1e-9)
    cutoff = (width + 1) / 2 - 0.75 * scale
    z = (width - 1) * np.arccosh(1 / np.cos(np.pi * cutoff / width))
    a = np.cosh(z / width) * np.cos(np.pi * (across + (width + 1) / 2) / (width + 1))
    if not (abs(a[support]) > 1).any():
        return None
    ripple = abs(np.cos(width * np.arccos(a.clip(-1, 1)))) / np.cosh(min(z, 700))
    weights = np.where(abs(a) <= 1, ripple, 1)
    weights = np.where(support, weights - weights[support].mean(), 0)
    return weights / weights[weights > 0].sum()
