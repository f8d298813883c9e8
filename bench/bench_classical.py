"""The second paper's methods, and Frangi's filter."""

import cv2
import diplib
import numpy as np
import pytest
import skimage.filters

import retina_filters as rf
from workloads import FRAMES, green, photograph


@pytest.mark.parametrize("size", FRAMES)
@pytest.mark.parametrize("method", ["kmeans", "fcm", "svm", "kmeans-svm"])
def bench_method(measure, size, method):
    measure(f"Classical methods {size}", lambda: rf.segment(photograph(size), method))


def bench_twelve_opencv_gabor_filters(measure):
    gray = green("700x605") / np.float32(255)
    kernels = [
        cv2.getGaborKernel((25, 25), 2.5, i * np.pi / 12, 9, 0.5, 0, cv2.CV_32F) for i in range(12)
    ]
    measure("Classical methods 700x605", lambda: [cv2.filter2D(gray, -1, one) for one in kernels])


def diplib_frangi(gray, sigmas):
    each = [diplib.FrangiVesselness(gray, [sigma], polarity="black") for sigma in sigmas]
    return np.max([np.asarray(one) for one in each], axis=0)


FRANGI = {"ours": rf.frangi, "DIPlib": diplib_frangi, "scikit-image": skimage.filters.frangi}


@pytest.mark.parametrize("size", FRAMES)
@pytest.mark.parametrize("who", FRANGI)
def bench_frangi(measure, size, who):
    gray = green(size) / np.float32(255)
    sigmas = np.linspace(1, 3, 5) if size == "700x605" else np.linspace(5, 9, 7)
    measure(f"Frangi {size}", lambda: FRANGI[who](gray, sigmas))
