import numpy as np
from scipy import ndimage

from reference.bank import oriented_response, to_unit
from reference.clahe import clahe
from reference.morphology import dilate


def to_grey(rgb, weights):
    red, _, blue = np.floor(np.array(weights) * 2**15 + 0.5)
    levels = np.floor(to_unit(rgb) * 65535 + 0.5)
    return np.floor(levels @ [red, 2**15 - red - blue, blue] / (257 * 2**15) + 0.5).astype(np.uint8)


def fill_surround(grey, mask, trim, reach):
    known = ~dilate(~mask, trim)
    known = known if known.any() else mask.copy()
    grey = grey.astype(int)
    for _ in range(trim + reach):
        count, total = (
            ndimage.convolve(values, np.ones((3, 3), int), mode="constant")
            for values in (known.astype(int), grey * known)
        )
        layer = ~known & (count > 0)
        grey[layer] = (total[layer] + count[layer] // 2) // count[layer]
        known |= layer
    return grey.astype(np.uint8)


def response_and_enhanced(rgb, mask, weights, kernels, trim):
    equalised = clahe(to_grey(rgb, weights), mask, 2.0, 8)
    filled = fill_surround(equalised, mask, trim, kernels.shape[-1] // 2)
    response = oriented_response(filled, kernels)
    return response * mask, (equalised / 255 - response).clip(0, 1) * mask
