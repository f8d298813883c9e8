import numpy as np


def paint_strokes(mask, strokes):
    points = np.indices(mask.shape).transpose(1, 2, 0).astype(float)
    covered, near = np.zeros((2, *mask.shape), np.uint8)
    for *ends, radius, bits in strokes:
        start, end = np.reshape(ends, (2, 2))
        length = max(1e-12, np.sum((end - start) ** 2))
        along = ((points - start) @ (end - start) / length).clip(0, 1)
        distance = np.linalg.norm(points - start - along[..., None] * (end - start), axis=-1)
        covered[distance <= radius] |= int(bits)
        near[distance <= 2 * radius + 2] |= int(bits)
    return np.where(covered, covered, near) * mask
