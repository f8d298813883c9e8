"""Prints the tables of docs/measurements.md. Needs RETINA_FILTERS_DATA.

python bench/traits.py drift|observers [SPLIT]
python bench/traits.py repeats
"""

import os
import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

import retina_filters as rf
from accuracy import SETS, row
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.splits import in_split
from retina_filters.scoring.agreement import agreement

TRAITS = ("Calibre", "Tortuosity", "Curvature", "Density", "Fractal dimension", "Length")
EQUIVALENTS = ("CRAE", "CRVE", "AVR")


def traits(found):
    """Free of the pixel's size, and with a straight vessel's tortuosity at 0."""
    size = found.fov_diameter_px
    shape = (found.tortuosity - 1, found.curvature_per_px * size)
    spread = (found.density, found.fractal_dimension, found.length_px / size)
    return np.array([found.calibre_px / size, *shape, *spread])


def with_equivalents(found):
    size = found.fov_diameter_px
    return np.array([*traits(found), found.crae_px / size, found.crve_px / size, found.avr])


def resized(field_px):
    return lambda img, size: cv2.resize(
        img, None, fx=field_px / size, fy=field_px / size, interpolation=cv2.INTER_AREA
    )


def blurred(share):
    return lambda img, size: cv2.GaussianBlur(img, (0, 0), share * size)


def recompressed(img, _):
    _, jpeg = cv2.imencode(".jpg", img[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)


# From a photograph and its field's diameter, to a changed one.
CHANGES = {
    "Field of 1,024 px": resized(1024),
    "JPEG quality 75": recompressed,
    "Half the exposure": lambda img, _: img // 2,
    "Mirrored": lambda img, _: img[:, ::-1],
    "Blur, σ 0.1% of the field": blurred(0.001),
    "Field of 640 px": resized(640),
    "Blur, 0.2%": blurred(0.002),
    "Blur, 0.4%": blurred(0.004),
}


def is_sound(eye):
    return eye.status == "ok" and not eye.flags


def drift(split="test"):
    """The mean absolute change of each trait on HRF, over the copies that raise no flag."""
    changes = defaultdict(list)
    samples = in_split(find_samples("HRF"), split)
    for sample in samples:
        img = rf.read_image(sample.image)
        found = rf.examine(img).measurements
        before = with_equivalents(found)
        for name, change in CHANGES.items():
            eye = rf.examine(change(img, found.fov_diameter_px))
            if is_sound(eye):
                changes[name].append(with_equivalents(eye.measurements) / before - 1)
    row("", *TRAITS, *EQUIVALENTS, "Flagged")
    for name in CHANGES:
        means = [f"{np.nanmean(one):.1%}" for one in np.abs(changes[name]).T]
        row(name, *(means or [""] * len(before)), str(len(samples) - len(changes[name])))


def repeats():
    """The ICC between two photographs of one eye, whose names differ only in their last part."""
    eyes, right_side, has_avr = defaultdict(list), [], []
    for path in sorted(Path(os.environ["RETINA_FILTERS_DATA"], "REPEATS").glob("*.jpg")):
        eye = rf.examine(rf.read_image(path))
        if eye.measurements:
            values = with_equivalents(eye.measurements)
            eyes[path.stem.rpartition("_")[0]].append((values, is_sound(eye)))
            right_side.append(eye.landmarks.side == ("right" if "_OD_" in path.name else "left"))
        if is_sound(eye):
            has_avr.append(np.isfinite(eye.measurements.avr))
    measured = [tuple(zip(*pair, strict=True)) for pair in eyes.values() if len(pair) == 2]
    row("", *TRAITS, *EQUIVALENTS)
    for name, keeps in (("Unflagged", all), ("All that are measured", len)):
        pairs = np.array([values for values, sound in measured if keeps(sound)])
        whole = (one.T[np.isfinite(one).all(0)] for one in pairs.T)
        row(f"{name} ({len(pairs)})", *(f"{agreement(one).icc:.3f}" for one in whole))
    print(f"The side is right in {sum(right_side)} of {len(right_side)}.")
    print(f"Of {len(has_avr)} unflagged photographs, {sum(has_avr)} have an AVR.")


def observers(split="test"):
    """Correlation (relative bias) against the first observer's mask of the same photograph."""
    row("", *TRAITS)
    for name in SETS:
        pairs = defaultdict(list)
        for sample in in_split(find_samples(name), split):
            img, label, fov = sample.read()
            masks = {"ours": rf.segment(img).mask}
            if sample.second_label:
                masks["second observer"] = rf.read_mask(sample.second_label)
            first = traits(rf.measure(label, fov=fov, img=img))
            for who, mask in masks.items():
                pairs[who].append([traits(rf.measure(mask, fov=fov, img=img)), first])
        for who, values in pairs.items():
            found = ((agreement(one.T), one[1].mean()) for one in np.array(values).T)
            cells = (f"{one.correlation:.2f} ({one.bias / mean:+.0%})" for one, mean in found)
            row(f"{name} ({len(values)}), {who}", *cells)


if __name__ == "__main__":
    {"drift": drift, "repeats": repeats, "observers": observers}[sys.argv[1]](*sys.argv[2:])
