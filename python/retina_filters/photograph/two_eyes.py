"""Finds a second eye in a picture: a page with both, or a stereo pair."""

import bisect
from dataclasses import replace

import numpy as np

from retina_filters.base.arrays import Array, Mask, whole
from retina_filters.base.image_rule import Photograph
from retina_filters.base.masks import erode, largest_solid, without_islands
from retina_filters.base.resample import resample_mask, resample_photograph, resample_plane
from retina_filters.photograph.extent import FieldExtent
from retina_filters.photograph.fov import FieldOfView

THUMBNAIL_SIDE = 160
SURROUND_TOLERANCE = 0.05  # of white
MIN_EYE_RADIUS = 10  # thumbnail pixels
SECOND_EYE_RADII = (0.7, 0.45)  # over the first's: the larger parts eyes that overlap a little
MAX_APERTURE_ASPECT, MAX_APERTURE_FILL = 1.6, 0.93
MIN_REPEAT_CORRELATION, MIN_PEAK_RATIO, PEAK_RADIUS = 0.4, 2, 3
MIN_SEAM_STEP, MIN_SEAM_RATIO = 0.03, 6


def holds_two_eyes(photo: Photograph, fov: FieldOfView, extent: FieldExtent, threads: int) -> bool:
    scale = THUMBNAIL_SIDE / max(photo.shape)
    height, width = (round(side * scale) for side in photo.shape)
    if scale > 1 or min(height, width) < 2 * MIN_EYE_RADIUS:
        return False
    # Sampling first spares a pass over all of a large photograph.
    step = max(1, int(0.5 / scale))
    sampled = replace(photo, pixels=photo.pixels[::step, ::step])
    rgb = resample_photograph(
        sampled, whole(sampled.pixels), (height, width), threads
    ) / np.float32(65535)
    is_aperture = _is_one_aperture(fov, extent)
    lit = _unlike_surround(rgb)
    if is_aperture:  # a shadow across one eye does not make it two
        field = fov.mask[::step, ::step]
        lit |= resample_mask(field, whole(field), (height, width), 1)
    if _has_two_lobes(lit) or _halves_repeat(rgb[..., 1], lit):
        return True
    return not is_aperture and (_has_seam(rgb, lit) or _has_seam(rgb.swapaxes(0, 1), lit.T))


def _is_one_aperture(fov: FieldOfView, extent: FieldExtent) -> bool:
    height, width = extent.box.shape
    is_round = extent.area < MAX_APERTURE_FILL * height * width
    return (
        fov.status == "ok"
        and is_round
        and extent.diameter < MAX_APERTURE_ASPECT * min(height, width)
    )


def _unlike_surround(rgb: Array) -> Mask:
    """Neither black, nor the colour of a page, which is that of the corners."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    lit: Mask = np.maximum(np.maximum(red, green), blue) > SURROUND_TOLERANCE
    corners = rgb[[0, 0, -1, -1], [0, -1, 0, -1]]
    page = np.median(corners, axis=0)
    if np.count_nonzero(abs(corners - page).max(axis=1) < SURROUND_TOLERANCE / 4) >= 3:
        apart = np.maximum(
            np.maximum(abs(red - page[0]), abs(green - page[1])), abs(blue - page[2])
        )
        lit &= apart > SURROUND_TOLERANCE
    return lit


def _has_two_lobes(lit: Mask) -> bool:
    """Whether the lit parts hold two large discs with a neck or a gap between them."""
    first = largest_solid(lit)
    eyes = np.pad(first | largest_solid(lit & ~first), 1)
    radii = range(THUMBNAIL_SIDE // 2)
    radius = bisect.bisect(radii, False, key=lambda radius: not erode(eyes, radius).any())
    if radius < MIN_EYE_RADIUS:
        return False
    cores = (erode(eyes, round(share * radius)) for share in SECOND_EYE_RADII)
    return any(without_islands(core & ~largest_solid(core), MIN_EYE_RADIUS).any() for core in cores)


def _halves_repeat(green: Array, lit: Mask) -> bool:
    """Whether the right half is the left one shifted, as in a stereo pair.

    Parallel lines repeat too, but at many shifts, so the match must be the only one.
    """
    plane = np.log(green + SURROUND_TOLERANCE)
    height, width = plane.shape
    small = resample_plane(plane, whole(plane), (height // 4, width // 4), 1)
    detail = (plane - resample_plane(small, whole(small), (height, width), 1)) * erode(
        lit, 2 * PEAK_RADIUS
    )
    detail = np.sign(detail) * np.sqrt(abs(detail))  # or the two sides of one disc would match
    half = detail.shape[1] // 2
    left, right = detail[:, :half], detail[:, -half:]
    spectrum = np.fft.rfft2(left) * np.fft.rfft2(right).conj()
    matches = np.fft.irfft2(spectrum, left.shape)
    peak = matches.max()
    if not peak > MIN_REPEAT_CORRELATION * np.sqrt((left**2).sum() * (right**2).sum()):
        return False
    row, column = np.unravel_index(matches.argmax(), matches.shape)
    others = np.roll(matches, (PEAK_RADIUS - row, PEAK_RADIUS - column), axis=(0, 1))
    others[: 2 * PEAK_RADIUS + 1, : 2 * PEAK_RADIUS + 1] = 0
    return bool(peak > MIN_PEAK_RATIO * others.max())


def _has_seam(rgb: Array, lit: Mask) -> bool:
    """Whether two pictures meet along the middle column, as the halves of a stereo pair do."""
    middle = rgb.shape[1] // 2
    rows = lit[:, middle - 2] & lit[:, middle + 2]
    if np.count_nonzero(rows) < len(rows) / 2:
        return False
    near = np.log(rgb[rows, middle - 10 : middle + 10].sum(axis=2) + SURROUND_TOLERANCE)
    steps = np.median(abs(near[:, 2:] - near[:, :-2]), axis=0)
    return bool(steps[6:12].max() > max(MIN_SEAM_STEP, MIN_SEAM_RATIO * np.median(steps)))
