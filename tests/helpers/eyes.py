"""A drawn eye whose vessels run straight out from its disc."""

import cv2
import numpy as np

SIDE, DISC_DIAMETER = 1200, 180
CENTER = complex(600, 600)  # x + iy
FINE = 3  # it is drawn this many times larger, so that widths are exact to a fraction of a pixel


def ray(degrees, radius):
    return CENTER + radius * DISC_DIAMETER * np.exp(1j * np.radians(degrees))


def coverage(strokes):
    """Of (start, end, width) rectangles."""
    canvas = np.zeros((SIDE * FINE,) * 2, np.uint8)
    for start, end, width in strokes:
        across = 1j * (end - start) / abs(end - start) * (width - 1 / FINE) / 2
        corners = (
            FINE
            * (np.array([start + across, end + across, end - across, start - across]) + 0.5 + 0.5j)
            - 0.5
            - 0.5j
        )
        points = np.rint(16 * np.column_stack([corners.real, corners.imag])).astype(np.int32)
        cv2.fillConvexPoly(canvas, points, 255, shift=4)
    return cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255


def spokes(widths, first_degrees):
    return [
        (ray(first_degrees + 360 / 7 * index, 0.6), ray(first_degrees + 360 / 7 * index, 3), width)
        for index, width in enumerate(widths)
    ]


def drawn_eye(arteries, veins):
    """The arguments of `measure`."""
    artery, vein = coverage(arteries), coverage(veins)
    distances = np.hypot(*(np.indices((SIDE, SIDE)) - CENTER.real))
    depth = cv2.GaussianBlur(np.maximum(0.2 * artery, 0.3 * vein), (0, 0), 1)
    img = 0.5 * np.exp(-depth) + np.random.default_rng(0).normal(0, 0.003, depth.shape)
    return {
        "mask": (artery > 0.5) | (vein > 0.5),
        "fov": distances < 590,
        "img": img,
        "artery": artery > 0.5,
        "vein": vein > 0.5,
        "disc": distances < DISC_DIAMETER / 2,
    }
