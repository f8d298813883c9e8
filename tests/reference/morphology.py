import numpy as np
from scipy import ndimage


def disc(radius):
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return x * x + y * y <= radius * radius


def dilate(mask, radius):
    padded = np.pad(mask, radius)
    return ndimage.binary_dilation(padded, disc(radius))[
        radius : radius + mask.shape[0], radius : radius + mask.shape[1]
    ]


def count_components(mask):
    return ndimage.label(mask, np.ones((3, 3)))[1]


def count_holes(mask):
    return ndimage.label(np.pad(~mask, 1, constant_values=True))[1] - 1
