import numpy as np
from scipy import ndimage

from reference.resample import resample


def log_contrast(rgb, mask):
    levels = rgb >> 4
    logarithms = np.log(levels + 1 + 0.05 * levels[mask].mean(axis=0).max())
    height, width = mask.shape

    def blurred_cells(plane):
        padded = np.pad(plane, [(0, -height % 16), (0, -width % 16)])
        cells = padded.reshape(len(padded) // 16, 16, -1, 16).sum(axis=(1, 3))
        for axis in (0, 1, 0, 1):
            cells = ndimage.convolve1d(cells, [0.25, 0.5, 0.25], axis, mode="nearest")
        return cells

    planes = []
    for plane in np.moveaxis(logarithms, -1, 0):
        means = blurred_cells(plane * mask) / blurred_cells(mask * 1.0).clip(1e-9)
        detail = (plane - resample(means, np.multiply(means.shape, 16))[:height, :width]) * mask
        planes.append(0.5 * detail / (0.005 + abs(detail[mask]).mean()))
    return np.array(planes)
