import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from reference.enhance import to_grey


def by_log(rgb):
    y, x = np.mgrid[-6:7, -6:7]
    spread = (x * x + y * y) / (2 * 2**2)
    kernel = (spread - 1) * np.exp(-spread)
    grey = to_grey(rgb, (0.299, 0.587, 0.114)) / 255
    lobe = ndimage.correlate(grey, kernel - kernel.mean(), mode="mirror").clip(0)
    stretched = np.floor(255 * lobe / lobe.max() + 0.5).astype(np.uint8)
    labels, _ = ndimage.label(stretched <= threshold_otsu(stretched))
    labels[np.isin(labels, labels[[0, 0, -1, -1], [0, -1, 0, -1]])] = 0
    if not labels.any():
        return labels > 0
    return ndimage.binary_fill_holes(labels == 1 + np.bincount(labels.ravel())[1:].argmax())
