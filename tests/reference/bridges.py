import math

import numpy as np
from scipy import ndimage


def find_bridges(probability, threshold, faintest, max_cost):
    pieces, _ = ndimage.label(probability > threshold, np.ones((3, 3)))
    largest = 1 + np.bincount(pieces.ravel(), minlength=2)[1:].argmax()
    # From a pixel to its cost, its piece and its path, in the order in which they were reached.
    reached = {(y, x): (0, pieces[y, x], []) for y, x in np.argwhere(pieces).tolist()}
    passable = set(map(tuple, np.argwhere((probability > faintest) & (pieces == 0)).tolist()))

    def neighbours(y, x):
        return [(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]

    while True:
        offers = [
            (cost - math.dist(pixel, near) * math.log(probability[near]), near, order, piece, path)
            for order, (pixel, (cost, piece, path)) in enumerate(reached.items())
            for near in neighbours(*pixel)
            if near in passable and piece != largest
        ]
        if not offers or min(offers)[0] > max_cost:
            break
        cost, pixel, _, piece, path = min(offers)
        passable.remove(pixel)
        reached[pixel] = cost, piece, [*path, pixel]

    order = {pixel: index for index, pixel in enumerate(reached)}
    touching = sorted(
        (reached[one][0] + reached[other][0], order[one], order[other], one, other)
        for one in reached
        for other in neighbours(*one)
        if order.get(other, -1) > order[one]
    )
    tree_of = np.arange(pieces.max() + 1)
    bridges = np.zeros(probability.shape, bool)
    for cost, _, _, one, other in touching:
        first, second = tree_of[reached[one][1]], tree_of[reached[other][1]]
        if first != second and cost <= max_cost:
            tree_of[tree_of == second] = first
            for pixel in reached[one][2] + reached[other][2]:
                bridges[pixel] = True
    return bridges
