"""Pictures to time on. They are made from the sample photograph, so no data set is needed."""

import functools

import cv2
import numpy as np

import retina_filters as rf
from retina_filters.photograph.sample import sample_photograph

CORES = rf.build_info().threads
# Height, width and the field's diameter, as in STARE and HRF.
FRAMES = {"700x605": (605, 700, 650), "3504x2336": (2336, 3504, 3260)}


@functools.cache
def photograph(size):
    return framed(*FRAMES[size])


def framed(height, width, diameter):
    eye = rf.read_image(sample_photograph())
    scale = diameter / len(eye)
    placement = np.array([[scale, 0, (width - diameter) / 2], [0, scale, (height - diameter) / 2]])
    return cv2.warpAffine(eye, placement, (width, height))


def green(size):
    return photograph(size)[..., 1].copy()
