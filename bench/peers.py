"""The fastest ways that we know to do our other work with other libraries."""

import cv2
import diplib
import numpy as np
import skimage.morphology
from sklearn import metrics

GABOR = [
    cv2.getGaborKernel((25, 25), 2.5, i * np.pi / 12, 9, 0.5, 0, cv2.CV_32F) for i in range(12)
]


def units(plane):
    """Our filters give float32 in 0-1 units."""
    if plane.dtype.kind == "f":
        return plane
    return np.multiply(plane, np.float32(1 / np.iinfo(plane.dtype).max), dtype=np.float32)


def eight_bits(pixels):
    if pixels.dtype == np.uint8:
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=255 if pixels.dtype.kind == "f" else 1 / 257)


def opencv_clahe(gray):
    return cv2.createCLAHE(2.0, (8, 8)).apply(eight_bits(gray))


def opencv_fov(img):
    """A threshold, and the ellipse through the largest region's outline."""
    bright = cv2.compare(eight_bits(cv2.extractChannel(img, 0)), 20, cv2.CMP_GT)
    outlines, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return cv2.ellipse(np.zeros_like(bright), cv2.fitEllipse(max(outlines, key=len)), 1, -1)


def opencv_top_hat(gray, radius=5):
    return units(cv2.morphologyEx(gray, cv2.MORPH_TOPHAT, skimage.morphology.disk(radius)))


def opencv_gabor(gray):
    """The filtering alone of the clustering methods, at the size that suits a small picture."""
    return [cv2.filter2D(gray, cv2.CV_32F, kernel) for kernel in GABOR][-1]


def opencv_overlay(img, mask):
    picture = img.copy() if img.dtype == np.uint8 else eight_bits(img)
    return cv2.copyTo(np.full_like(picture, 200), mask.view(np.uint8), picture)


def diplib_frangi(gray, sigmas):
    each = [diplib.FrangiVesselness(gray, [sigma], polarity="black") for sigma in sigmas]
    return np.max([np.asarray(one) for one in each], axis=0)


def mean_width(mask):
    """The first two steps of `measure`: centre lines, and their distance from the edge."""
    distance = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return 2 * distance[skimage.morphology.skeletonize(mask)].mean()


def numpy_counts(found, label, *, fov):
    hits, found, label = (np.count_nonzero(one & fov) for one in (found & label, found, label))
    return hits, found - hits, label - hits, np.count_nonzero(fov) - found - label + hits


def scikit_learn_scores(probability, label, *, fov):
    truth, values = label[fov], probability[fov]
    return metrics.confusion_matrix(truth, values > 0.5), metrics.roc_auc_score(truth, values)
