"""The second paper's methods, and Frangi's filter."""

import numpy as np
import pytest
import skimage.filters

import retina_filters as rf
from peers import diplib_frangi, opencv_gabor
from workloads import FRAMES, green, photograph


@pytest.mark.parametrize("size", FRAMES)
@pytest.mark.parametrize("method", ["kmeans", "fcm", "svm", "kmeans-svm"])
def bench_method(measure, size, method):
    measure(f"Classical methods {size}", lambda: rf.segment(photograph(size), method))


def bench_twelve_opencv_gabor_filters(measure):
    gray = green("700x605") / np.float32(255)
    measure("Classical methods 700x605", lambda: opencv_gabor(gray))


FRANGI = {"ours": rf.frangi, "DIPlib": diplib_frangi, "scikit-image": skimage.filters.frangi}


@pytest.mark.parametrize("size", FRAMES)
@pytest.mark.parametrize("who", FRANGI)
def bench_frangi(measure, size, who):
    gray = green(size) / np.float32(255)
    sigmas = np.linspace(1, 3, 5) if size == "700x605" else np.linspace(5, 9, 7)
    measure(f"Frangi {size}", lambda: FRANGI[who](gray, sigmas))
