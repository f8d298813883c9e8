import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def to_unit(image):
    return image / (np.iinfo(image.dtype).max if image.dtype.kind == "u" else np.float64(1))


def oriented_response(gray, kernels):
    shape = kernels.shape[2:]
    padded = np.pad(to_unit(gray), [(side // 2, (side - 1) // 2) for side in shape], "reflect")
    windows = sliding_window_view(padded, shape)
    rows = [
        np.tensordot(kernels, row, ([2, 3], [1, 2])).max(axis=1).mean(axis=0) for row in windows
    ]
    return np.array(rows)
