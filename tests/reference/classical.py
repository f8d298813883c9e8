import numpy as np
from scipy import ndimage

from reference.bank import to_unit
from reference.morphology import disc


def colour_fov(rgb):
    red, green, blue = np.moveaxis(rgb.astype(int), -1, 0)
    differences = abs(red - green) + abs(red - blue) + abs(green - blue)
    return ((red + green + blue) / 3 > 40) | (differences > 50)


def reflect_border(grey, mask, depth):
    result, inside = grey.copy(), np.argwhere(mask)
    for pixel in np.argwhere(~mask):
        squares = ((inside - pixel) ** 2).sum(axis=1)
        if squares.min() <= depth**2:
            edge = inside[squares.argmin()]
            behind = 2 * edge - pixel
            is_inside = (inside == behind).all(axis=1).any()
            result[tuple(pixel)] = grey[tuple(behind if is_inside else edge)]
    return result


def opening(grey, radius):
    def spread(plane, outside, pick):
        windows = np.lib.stride_tricks.sliding_window_view(
            np.pad(plane, radius, constant_values=outside), (2 * radius + 1,) * 2
        )
        return pick(windows[..., disc(radius)], axis=-1)

    return spread(spread(grey.astype(float), np.inf, np.min), -np.inf, np.max)


def without_islands(mask, least):
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    return mask & (np.bincount(labels.ravel())[labels] >= least)


def continual_line_response(grey, lines):
    length = lines.shape[1]
    radius = length // 2
    inverse = np.pad(255 - grey.astype(int), 2 * radius, "reflect")

    def along(plane, line):
        return np.array([np.roll(plane, -offset, (0, 1)) for offset in line])

    direction = np.argmax([along(inverse, line).sum(axis=0) for line in lines], axis=0)
    mean = ndimage.uniform_filter(inverse.astype(float), length)
    response = sum(
        (direction == angle)
        * ((along(inverse, line) - mean) * (along(direction, line) == angle)).sum(axis=0)
        for angle, line in enumerate(lines)
    )
    return response[2 * radius : -2 * radius, 2 * radius : -2 * radius] / (255 * length)


def hessian(gray, sigma):
    """Times σ², from sampled Gaussians that differentiate a parabola exactly."""
    x = np.arange(-np.ceil(4 * sigma), np.ceil(4 * sigma) + 1)
    smooth = np.exp(-(x**2) / (2 * sigma**2))
    smooth /= smooth.sum()
    slope, curve = x * smooth, (x**2 - smooth @ x**2) * smooth
    slope, curve = sigma * slope / (slope @ x), 2 * sigma**2 * curve / (curve @ x**2)

    def derivative(down, across):
        rows = ndimage.correlate1d(to_unit(gray), down, 0, mode="mirror")
        return ndimage.correlate1d(rows, across, 1, mode="mirror")

    mixed = derivative(slope, slope)
    return np.moveaxis(
        [[derivative(curve, smooth), mixed], [mixed, derivative(smooth, curve)]], (0, 1), (2, 3)
    )


def frangi(gray, sigmas, beta, gamma):
    """Also whether rounding could change which eigenvalue is the larger, at each pixel."""
    best, is_tie = 0, False
    for sigma in sigmas:
        lower, upper = np.moveaxis(np.linalg.eigvalsh(hessian(gray, sigma)), -1, 0)
        blobness = lower**2 / (upper**2 + 1e-30)
        value = np.exp(-blobness / (2 * beta**2)) * -np.expm1(
            -(lower**2 + upper**2) / (2 * gamma**2)
        )
        best = np.maximum(best, value * (upper > -lower))
        is_tie = is_tie | (abs(lower + upper) < 1e-5)
    return best, is_tie


def fuzzy_c_means(values, centres, fuzziness):
    for _ in range(300):
        closeness = (abs(values - centres[:, None]) + 1e-12) ** (-2 / (fuzziness - 1))
        weights = (closeness / closeness.sum(axis=0)) ** fuzziness
        centres = weights @ values / weights.sum(axis=1)
    return centres
