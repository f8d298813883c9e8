"""One vessel's width, by SciPy's least squares, where nothing lies beside it."""

import math

import numpy as np
from scipy import optimize, special


def sample_profile(green, center, tangent, width, blur, length):
    reach = width / 2 + max(0.2 * width + 2.5 * blur, length)
    steps = min(23, math.ceil(reach / (0.7 * blur)))
    offsets = np.linspace(-reach, reach, 2 * steps + 1)
    pixels = np.rint(center + tangent * (1j * offsets + length / 5 * np.arange(-2, 3)[:, None]))
    levels = green[pixels.imag.astype(int), pixels.real.astype(int)].mean(axis=0)
    return ((pixels - center) / tangent).imag.mean(axis=0), levels / levels.mean()


def model(offsets, level, slope, depth, reflex, centre, width, blur):
    x = offsets - centre
    dip = special.ndtr((x + width / 2) / blur) - special.ndtr((x - width / 2) / blur)
    sigma = math.hypot(0.15 * width, blur)
    ridge = 0.15 * width / sigma * np.exp(-((x / sigma) ** 2) / 2)
    return level + slope * offsets - depth * dip + reflex * ridge


def fit_width(green, center, tangent, width, blur, length, fits_blur):
    """The width, the blur, the contrast and the signal to noise. Points are column + 1j * row."""
    offsets, levels = sample_profile(green, center, tangent, width, blur, length)
    held = [] if fits_blur else [blur]
    free = np.array([1, 0, 0.3, 0.03, 0, width, blur][: 7 - len(held)])

    def residuals(free, depth, noise):
        priors = [(free[3] - 0.13 * depth) / (0.2 * depth), (free[5] - width) / width]
        return np.r_[levels - model(offsets, *free, *held), noise * np.array(priors)]

    lowest = np.where(np.arange(len(free)) == 3, 0, -np.inf)
    noise = 0
    for _ in range(4):  # the priors' weight follows the fit
        arguments = (free[2], max(noise, 0.03 * free[2]))
        free = optimize.least_squares(residuals, free, bounds=(lowest, np.inf), args=arguments).x
        noise = np.sqrt(np.mean((levels - model(offsets, *free, *held)) ** 2))
    level, _, depth, _, _, width, blur = *free, *held
    return width, blur, depth / level, depth * special.erf(width / blur / 8**0.5) / noise
