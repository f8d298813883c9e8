"""Drawn vessels, whose true traits are known."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage, special

Y, X = np.indices((420, 420)) - np.array([209.3, 210.1])[:, None, None]
angles = st.floats(0, np.pi) | st.sampled_from([0, np.pi / 4, np.pi / 2, 0.02])


def across(angle):
    return Y * np.cos(angle) - X * np.sin(angle)


def bar(angle, width, length=300, round_tips=False, shift=0):
    along = X * np.cos(angle) + Y * np.sin(angle) - shift
    past = (abs(along) - length / 2).clip(0)
    if round_tips:
        return np.hypot(across(angle), past) <= width / 2
    return (abs(across(angle)) <= width / 2) & (past == 0)


def arc(radius, span, width, turn, round_tips):
    z = (X + 1j * Y) * np.exp(-1j * turn)
    mask = (abs(abs(z) - radius) <= width / 2) & (abs(np.angle(z)) <= span / 2)
    for side in (-1, 1) if round_tips else ():
        mask |= abs(z - radius * np.exp(0.5j * side * span)) <= width / 2
    return mask


def wave(row, amplitude, width=6, period=120, scale=1):
    """A sine along the rows of a field 800 units across, drawn at `scale` pixels a unit."""
    y, x = (np.indices((round(800 * scale),) * 2, sparse=True)[axis] / scale for axis in (0, 1))
    phase = 2 * np.pi * x / period
    slope = amplitude * 2 * np.pi / period * np.cos(phase)
    return abs(y - row - amplitude * np.sin(phase)) <= width / 2 * np.hypot(1, slope)


def photograph(angle, width, blur=1.0, reflex=0.0, noise=2.0, depth=0.3, seed=0):
    """Green, in 8-bit levels, of a straight vessel on sloping ground. Its reflex is a cosine."""
    step = 0.02
    offsets = np.arange(-300, 300, step)
    dip = special.expit((width / 2 - abs(offsets)) / step)
    dip *= 1 - reflex * np.cos(np.pi * (offsets / (0.6 * width)).clip(-0.5, 0.5)) ** 2
    near = abs(offsets) < 40
    dip[near] = ndimage.gaussian_filter1d(dip[near], np.hypot(blur, 12**-0.5) / step)
    levels = (130 + 0.15 * X + 0.1 * Y) * (1 - depth * np.interp(across(angle), offsets, dip))
    return np.rint(levels + np.random.default_rng(seed).normal(0, noise, X.shape)).astype(np.uint8)
