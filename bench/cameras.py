"""Prints the model card's figures on other cameras. Needs RETINA_FILTERS_DATA.

python bench/cameras.py [LANDMARK_MODEL]
"""

import math
import os
import sys
from collections import Counter
from pathlib import Path

import retina_filters as rf
from accuracy import row

FOVEA_DISTANCES = (2, 3.4)  # disc diameters, in nearly all eyes


def eyes_in(name):
    """Each photograph with its side, which its name tells. Those of patient 2052 are swapped."""
    for path in sorted(Path(os.environ["RETINA_FILTERS_DATA"], name).glob("*.jpg")):
        is_right = ("_OD_" in path.name) != path.name.startswith("2052")
        yield rf.read_image(path), "right" if is_right else "left"


def has_sound_fovea(found):
    if not (found.fovea and found.disc_center):
        return False
    nearest, farthest = FOVEA_DISTANCES
    return nearest <= math.dist(found.fovea, found.disc_center) / found.disc_diameter_px <= farthest


def landmarks(title, eyes, model):
    sides, sound = Counter(), 0
    for img, side in eyes:
        found = rf.locate(img, model=model)
        sides["none" if found.side is None else "right" if found.side == side else "wrong"] += 1
        sound += found.side == side and has_sound_fovea(found)
    counts = (sides["right"], sides["wrong"], sides["none"], sound)
    row(f"{title} ({sides.total()})", *map(str, counts))


def main(model=None):
    row("", "Side right", "Side wrong", "No side", "Side right, and a sound fovea")
    landmarks("REPEATS", eyes_in("REPEATS"), model)
    turned = ((img[::-1, ::-1], side) for img, side in eyes_in("REPEATS"))
    landmarks("REPEATS, upside down", turned, model)
    landmarks("WIDE", eyes_in("WIDE"), model)


if __name__ == "__main__":
    main(*sys.argv[1:])
