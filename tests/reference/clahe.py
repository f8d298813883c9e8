import numpy as np


def clahe(grey, mask, clip, tiles):
    rows, columns = (np.flatnonzero(mask.any(axis)) for axis in (1, 0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    levels, inside = grey[box], mask[box]
    down, across = (min(tiles, side) for side in levels.shape)
    row_edges, column_edges = (
        np.floor(np.arange(count + 1) * side / count + 0.5).astype(int)
        for side, count in zip(levels.shape, (down, across), strict=True)
    )

    def region(i, j, reach):
        return np.s_[
            row_edges[max(0, i - reach)] : row_edges[min(down, i + 1 + reach)],
            column_edges[max(0, j - reach)] : column_edges[min(across, j + 1 + reach)],
        ]

    curves = np.zeros((down, across, 256))
    for i, j in np.ndindex(down, across):
        own, around = (
            np.bincount(levels[region(i, j, reach)][inside[region(i, j, reach)]], minlength=256)
            for reach in (0, 1)
        )
        pixels = levels[region(i, j, 0)].size
        counts = own + around * (pixels - own.sum()) / max(1, around.sum())
        counts = np.minimum(counts, clip * pixels / 256)
        counts += (pixels - counts.sum()) / 256
        curves[i, j] = np.floor(counts.cumsum() * 255 / pixels + 0.5 + 1e-9)

    def neighbours(side, count):
        position = np.floor((2 * np.arange(side) + 1) * count * 128 / side + 0.5) / 256 - 0.5
        before = np.floor(position).astype(int)
        share = position - before
        return (before.clip(0, count - 1), 1 - share), ((before + 1).clip(0, count - 1), share)

    blended = sum(
        curves[i[:, None], j, levels] * row_share[:, None] * column_share
        for i, row_share in neighbours(levels.shape[0], down)
        for j, column_share in neighbours(levels.shape[1], across)
    )
    result = np.zeros_like(grey)
    result[box] = np.floor(blended + 0.5) * inside
    return result
