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
