"""The results that a release pins. It uses the public API alone, so any release can run it.

python tests/stored/outputs.py tests/stored/RELEASE SAMPLE.jpg
"""

import sys
from pathlib import Path

import numpy as np

import retina_filters as rf


def pictures(sample):
    """A field that the network reduces, one that it enlarges, and a crop."""
    return {"large": sample, "small": sample[::3, ::3], "crop": sample[500:800, 150:550]}


def thinned(plane):
    step = max(plane.shape) // 40
    return plane[::step, ::step]


def outputs(folder, img):
    def segment(method, name):
        return rf.segment(img, method, model=folder / f"{name}.rfmodel")

    unet, paper = segment("unet", "unet"), segment("unet", "paper")
    return {
        "enhance": thinned(rf.enhance(img)),
        "enhance stare": thinned(rf.enhance(img, preset="stare")),
        "enhance hrf": thinned(rf.enhance(img, preset="hrf")),
        "unet probability": thinned(unet.probability),
        "unet mask": unet.mask,
        "paper probability": thinned(paper.probability),
        "paper mask": paper.mask,
        "svm mask": segment("svm", "svm").mask,
    }


if __name__ == "__main__":
    release = Path(sys.argv[1])
    for kind, picture in pictures(rf.read_image(sys.argv[2])).items():
        np.savez_compressed(release / f"{kind}.npz", **outputs(release, picture))
