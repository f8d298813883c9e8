"""Times every function that takes a picture beside its peer, over sizes, types and threads.

Prints a Markdown table: our milliseconds, and in brackets how many times faster than the peer.
"""

import argparse
import functools
import itertools
import statistics
import sys
import tempfile
import timeit
from pathlib import Path

import cv2
import diplib
import numpy as np
import skimage.morphology

import peers
import retina_filters as rf
from bank_peers import opencv, tiled_fft
from retina_filters.filters.sizes import PRESETS, bank_for, default_sizes
from retina_filters.photograph.extent import growth_for
from workloads import CORES, framed

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from reference.cal import cal as reference_cal

# Height, width and the field's diameter. None was tuned on; the first lies inside the field.
SIZES = {
    "48x48": (48, 48, 650),
    "1MP": (951, 1053, 930),
    "8MP": (2448, 3264, 2700),
    "80MP": (8001, 9999, 8400),
}
SUFFIXES = {"uint8": ".jpg", "uint16": ".png", "float32": ".tif"}
LONGEST_PEER_SECONDS = 4
FOLDER = tempfile.TemporaryDirectory()
STARE, GABOR, LINES = bank_for(PRESETS["stare"]), rf.gabor_bank(), rf.line_bank()


class Picture:
    """One photograph in every form that a function takes."""

    def __init__(self, size, dtype):
        self.size, self.dtype = size, dtype
        img = framed(*SIZES[size])
        if size == "48x48":  # where there are vessels
            img = framed(650, 650, 650)[200:248, 130:178].copy()
        if dtype != "uint8":  # with real low bits, so that it is no 8-bit picture in disguise
            fine = cv2.blur(img * np.uint16(257), (3, 3))
            img = fine if dtype == "uint16" else fine / np.float32(65535)
        self.img, self.gray = img, img[..., 1].copy()

    @functools.cached_property
    def found(self):
        return rf.segment(self.img)

    @functools.cached_property
    def label(self):
        return np.roll(self.found.probability > 0.3, 1, axis=0)

    @functools.cached_property
    def file(self):
        return self._saved(self.size + SUFFIXES[self.dtype], self.img[..., ::-1])

    @functools.cached_property
    def mask_file(self):
        return self._saved(f"{self.size}-mask.png", self.found.mask * np.uint8(255))

    def _saved(self, name, pixels):
        path = str(Path(FOLDER.name, name))
        cv2.imwrite(path, pixels)
        return path


@functools.cache
def planned_peer(peer, bank, threads):
    return peer(bank.kernels, threads)


def filtering(bank, peer=tiled_fft):
    return lambda p, threads: planned_peer(peer, bank, threads)(p.gray)


def equalise_and_filter(p, threads):
    bank = bank_for(default_sizes(growth_for(SIZES[p.size][2])))
    return planned_peer(tiled_fft, bank, threads)(peers.opencv_clahe(p.gray))


def on_gray(function, *arguments):
    return lambda p, threads: function(p.gray, *arguments, threads=threads)


def on_img(function, *arguments):
    return lambda p, threads: function(p.img, *arguments, threads=threads)


def scoring(function, prediction):
    return lambda p, _: function(getattr(p.found, prediction), p.label, fov=p.found.fov.mask)


FOV = ("OpenCV threshold and ellipse", lambda p, _: peers.opencv_fov(p.img))
FILTERING = ("OpenCV CLAHE, tiled FFT", equalise_and_filter)
GABORS = ("OpenCV, 12 filterings alone", lambda p, _: peers.opencv_gabor(p.gray))
NONE = ("", None)
# Ours, the peer's name and the peer.
ON_PICTURES = {
    "read_image": (
        lambda p, _: rf.read_image(p.file),
        "OpenCV",
        lambda p, _: cv2.imread(p.file, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH),
    ),
    "detect_fov": (on_img(rf.detect_fov), *FOV),
    "detect_fov, log": (on_img(rf.detect_fov, "log"), *NONE),
    "detect_fov, color": (on_img(rf.detect_fov, "color"), *FOV),
    "quality": (on_img(rf.quality), *NONE),
    "clahe": (on_gray(rf.clahe), "OpenCV", lambda p, _: peers.units(peers.opencv_clahe(p.gray))),
    "oriented_response": (on_gray(rf.oriented_response, STARE), "Tiled FFT", filtering(STARE)),
    "oriented_response, Gabor": (
        on_gray(rf.oriented_response, GABOR),
        "Tiled FFT",
        filtering(GABOR),
    ),
    "enhance": (on_img(rf.enhance), *FILTERING),
    "vessel_response": (on_img(rf.vessel_response), *FILTERING),
    "frangi": (
        on_gray(rf.frangi),
        "DIPlib",
        lambda p, _: peers.diplib_frangi(p.gray, (1, 1.5, 2, 2.5, 3)),
    ),
    "top_hat": (on_gray(rf.top_hat), "OpenCV", lambda p, _: peers.opencv_top_hat(p.gray)),
    "continual_line_response": (
        on_gray(rf.continual_line_response),
        "OpenCV, the plain detector",
        filtering(LINES, opencv),
    ),
    "segment": (on_img(rf.segment), *NONE),
    "locate": (on_img(rf.locate), *NONE),
    "examine": (on_img(rf.examine), *NONE),
    **{
        f"segment, {method}": (on_img(rf.segment, method), *GABORS)
        for method in ("kmeans", "fcm", "svm", "kmeans-svm")
    },
    "overlay": (
        lambda p, threads: rf.overlay(p.img, p.found.mask, threads=threads),
        "OpenCV",
        lambda p, _: peers.opencv_overlay(p.img, p.found.mask),
    ),
    "robustness": (
        lambda p, _: rf.robustness(p.img, p.found.mask, p.label, fov=p.found.fov),
        *NONE,
    ),
}
ON_MASKS = {
    "read_mask": (
        lambda p, _: rf.read_mask(p.mask_file),
        "OpenCV",
        lambda p, _: cv2.imread(p.mask_file, cv2.IMREAD_GRAYSCALE) > 127,
    ),
    "skeletonize": (
        lambda p, _: rf.skeletonize(p.found.mask),
        "scikit-image",
        lambda p, _: skimage.morphology.skeletonize(p.found.mask),
    ),
    "measure": (
        lambda p, _: rf.measure(p.found.mask, fov=p.found.fov),
        "scikit-image, OpenCV: width alone",
        lambda p, _: peers.mean_width(p.found.mask),
    ),
    "evaluate, a mask": (
        scoring(rf.evaluate, "mask"),
        "NumPy, the counts alone",
        scoring(peers.numpy_counts, "mask"),
    ),
    "evaluate, a map": (
        scoring(rf.evaluate, "probability"),
        "scikit-learn",
        scoring(peers.scikit_learn_scores, "probability"),
    ),
    "cal": (
        lambda p, threads: rf.cal(p.found.mask, p.label, threads=threads),
        "SciPy, scikit-image",
        lambda p, _: reference_cal(p.found.mask, p.label, skimage.morphology.skeletonize),
    ),
}


def seconds(call):
    """The median of the calls after the first, or that call alone if it is long."""
    first = timeit.timeit(call, number=1)
    if first > 1:
        return first
    times = [timeit.timeit(call, number=1)]
    while sum(times) < 0.06 or (len(times) < 3 and sum(times) < 1):
        times.append(timeit.timeit(call, number=1))
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="ROW", choices=ON_PICTURES | ON_MASKS)
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    parser.add_argument("--dtypes", nargs="+", default=list(SUFFIXES), choices=SUFFIXES)
    parser.add_argument("--threads", nargs="+", type=int, default=sorted({1, CORES}))
    options = parser.parse_args()

    rows, peer_seconds_a_pixel = {}, {}
    for size, dtype in itertools.product(options.sizes, options.dtypes):
        picture = Picture(size, dtype)
        cases = ON_PICTURES | (ON_MASKS if dtype == "uint8" else {})
        for (name, (ours, peer_name, peer)), threads in itertools.product(
            cases.items(), options.threads
        ):
            if options.only and name not in options.only:
                continue
            cv2.setNumThreads(threads)
            diplib.SetNumberOfThreads(threads)
            if name in ON_MASKS or name in ("read_image", "overlay", "robustness"):
                _ = picture.file, picture.mask_file, picture.label  # made before the clock starts
            key, pixels = (name, peer_name, dtype, str(threads)), picture.gray.size
            own = seconds(functools.partial(ours, picture, threads))
            cell = np.format_float_positional(1000 * own, 3, fractional=False, trim="-")
            if peer and peer_seconds_a_pixel.get(key, 0) * pixels < LONGEST_PEER_SECONDS:
                theirs = seconds(functools.partial(peer, picture, threads))
                peer_seconds_a_pixel[key] = theirs / pixels if pixels > 10**5 else 0
                cell += f" ({theirs / own:.1f}×)"
            rows.setdefault(key, []).append(cell)

    order = list(ON_PICTURES | ON_MASKS)
    header = ["Function", "Peer", "Type", "Threads", *options.sizes]
    body = [[*key, *rows[key]] for key in sorted(rows, key=lambda key: order.index(key[0]))]
    for row in (header, ["---"] * len(header), *body):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
