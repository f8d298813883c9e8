"""Tells the marks in a drawn picture from its ground, whatever their colours."""

import functools

import numpy as np

from retina_filters import _core
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.shapes import is_ground, is_lines, without_disc

MAX_CLASSES = 8  # a picture with no more colours is flat, and each of them is meant
MAX_GREY_CLASSES = 5  # halving a mask's size gives five greys
NOISE = 1 / 8  # of the contrast: what JPEG leaves beside an edge
EDGE_WIDTH = 2  # pixels of blend around a mark
MAX_LOST_SHARE = 0.02  # of the marks
MAX_BLEND_PER_MARK, MAX_BLEND_SHARE = 1.5, 0.15
COLOUR_LEEWAY = 2  # JPEG keeps colour at half the resolution
MIN_HUE_SHARE = 0.05  # of the marks
MAX_SHADED_SHARE = 0.1  # of a filled shape
MAX_ERASING_GREY, MAX_ERASING_COLOUR = 0.5, 0.25  # of white
MIN_GREY_SHARE = 0.6  # a grey's darkest channel, over its brightest
SAMPLED_PIXELS = 20_000
BAND_ROWS = 64
COLOUR_CODE = 1021.0 ** np.arange(4)  # weights that give each colour one number
SEVERAL_LEVELS = (
    "it is not black and white, but holds several levels, which may be classes or a "
    "photograph's. Save the marks alone, in white on black"
)


def marks_of(pixels: Array) -> Mask:
    """The mask that grey or RGB pixels show, with or without alpha. A ValueError says why not."""
    planes = _planes(pixels)
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise ValueError("it holds NaN or infinite values")
    if len(planes) > 1 and any(np.ptp(plane) for plane in planes):
        return _colour_marks(planes)
    grey = _strongest(planes)
    low, high = grey.min().item(), grey.max().item()
    if low == high:
        return np.full(grey.shape, high == 1 or high > _white(grey) / 2)
    light: Mask = grey == high
    if np.count_nonzero(light) + np.count_nonzero(grey == low) == grey.size:
        return ~light if is_ground(light) else light
    return _grey_marks(_distance(grey, high if is_ground(grey > (low + high) / 2) else low))


def marks_or_map_of(pixels: Array) -> Array:
    """A mask, unless the pixels hold one plane of many levels or of floats: that is a map."""
    planes = _planes(pixels)
    levels = _strongest(planes)
    is_one_hue = all(not plane.any() or np.array_equal(plane, levels) for plane in planes)
    if levels.dtype.kind != "f" and not (is_one_hue and _count(levels) > MAX_CLASSES):
        return marks_of(pixels)
    white = _white(levels)
    is_on_white = levels.max() <= white and np.median(_sampled(levels)) > (1 - NOISE) * white
    return white - levels if is_on_white and is_ground(levels > white / 2) else levels


def levels_of(pixels: Array) -> Array:
    """One plane: the brightest channel, dimmed where it is transparent."""
    return _strongest(_planes(pixels))


def is_near_black(colours: Array) -> Mask:
    """Tell which rows of channels in 0-1 are nearest to black. A dark blue is still blue."""
    brightest, darkest = colours.max(axis=1), colours.min(axis=1)
    is_grey = darkest > MIN_GREY_SHARE * brightest
    return np.asarray(brightest < np.where(is_grey, MAX_ERASING_GREY, MAX_ERASING_COLOUR))


def split_alpha(pixels: Array) -> tuple[Array, Array | None]:
    if pixels.ndim == 2:
        return pixels, None
    channels = pixels.shape[2]
    colours = pixels[..., :3] if channels >= 3 else pixels[..., 0]
    return colours, pixels[..., -1] if channels in (2, 4) else None


def _planes(pixels: Array) -> list[Array]:
    """One plane for a grey picture, three for a coloured one, and a fourth for marks on clear."""
    colours, alpha = split_alpha(pixels)
    if colours.ndim == 3 and not _is_grey(pixels):
        planes = _channels(pixels)[:3]
    else:
        planes = [np.ascontiguousarray(np.atleast_3d(colours)[..., 0])]
    if alpha is None or alpha.min() == alpha.max():
        return planes
    alpha = np.ascontiguousarray(alpha)
    opaque = alpha > (alpha.min().item() + alpha.max().item()) / 2
    if all(np.ptp(plane[alpha > alpha.min()]) == 0 for plane in planes):
        return [alpha]
    opacity = alpha / np.float32(alpha.max())
    dimmed = [(plane * opacity).astype(plane.dtype) for plane in planes]
    # Else the opaque part is a field with a ground of its own, and black there is no mark.
    return [*dimmed * (3 // len(dimmed)), alpha] if is_lines(opaque) else dimmed


def _is_grey(pixels: Array) -> bool:
    bands = (_channels(pixels[top : top + BAND_ROWS]) for top in range(0, len(pixels), BAND_ROWS))
    return all(np.array_equal(band[0], plane) for band in bands for plane in band[1:3])


def _channels(pixels: Array) -> list[Array]:
    if pixels.dtype == np.uint8:
        import cv2

        return list(cv2.split(pixels))  # several times as fast
    return list(np.moveaxis(pixels, -1, 0).copy())


def _grey_marks(contrast: Array) -> Mask:
    """A grey far below the marks may be a class or a shade of the ground, so it is refused."""
    mask: Mask = contrast > contrast.max().item() / 2
    is_flat = _count(contrast) <= MAX_GREY_CLASSES
    _check_blends(contrast, mask, is_flat=is_flat)
    return without_disc(mask, lambda: contrast[mask]) if is_flat else mask


def _colour_marks(planes: list[Array]) -> Mask:
    ground = _ground_colour(planes)
    if not ground.any():
        planes = _without_erased(planes)
    contrast = _contrast(planes, ground)
    drawn: Mask = contrast > 0
    where = np.flatnonzero(drawn)
    colours = [plane.take(where) for plane in planes]
    samples = np.column_stack([_sampled(one) for one in colours]) - ground
    palette = samples[np.unique(samples @ COLOUR_CODE[: len(planes)], return_index=True)[1]]
    if len(palette) >= MAX_CLASSES:
        return _blended_colour_marks(contrast, where, colours)
    # Steps along one line from the ground are the blends of one colour.
    directions = palette / abs(palette).max(axis=1, keepdims=True)
    if len(palette) > 2 and np.ptp(directions, axis=0).max() < NOISE:
        return _grey_marks(contrast)
    return without_disc(drawn, lambda: np.column_stack(colours[:3]) @ COLOUR_CODE[:3])


def _without_erased(planes: list[Array]) -> list[Array]:
    """Make black what was painted out with an editor's own black, such as (35, 31, 32)."""
    brightest, white = _strongest(planes[:3]), _white(planes[0])
    if len(planes) > 3 or brightest.max() <= white / 2:
        return planes
    darkest = functools.reduce(np.minimum, planes)
    is_kept = (darkest <= brightest // 2) | (brightest >= MAX_ERASING_COLOUR * white)
    return [plane * is_kept for plane in planes]


def _blended_colour_marks(contrast: Array, where: Array, colours: list[Array]) -> Mask:
    """Each hue is cut at half of its own contrast, so that a dark one stays."""
    strengths, top = contrast.take(where), contrast.max().item()
    lit = _strongest(colours[:3]) * (1 - 2 * NOISE)
    hues = sum((colours[channel] > lit) << channel for channel in range(3))
    cuts = np.full(8, top / 2)
    is_distinct = strengths > 2 * NOISE * top
    for hue in range(1, 7):  # 0 and 7 are greys
        own = strengths[is_distinct & (hues == hue)]
        if own.size > MIN_HUE_SHARE * np.count_nonzero(is_distinct):
            cuts[hue] = np.percentile(own, 90) / 2
    is_mark = strengths > cuts[hues]
    mask = np.zeros(contrast.shape, bool)
    mask.flat[where] = is_mark
    _check_blends(contrast, mask, leeway=COLOUR_LEEWAY)
    # A bright photograph is one solid mark in its red channel, but is shaded in the others.
    if not is_lines(mask):
        marks = np.column_stack([_sampled(one[is_mark]) for one in colours])
        is_shaded = abs(marks - np.median(marks, axis=0)).max(axis=1) > NOISE * top / 2
        if is_shaded.mean() > MAX_SHADED_SHARE:
            raise ValueError(SEVERAL_LEVELS)
    return without_disc(mask, lambda: np.asarray(hues)[is_mark])


def _ground_colour(planes: list[Array]) -> Array:
    """The usual colour if it is dark or lies around the marks, and else the darkest."""
    samples = np.column_stack([_sampled(plane) for plane in planes]).astype(np.float64)
    lightness, white = samples.sum(axis=1), _white(planes[0])
    usual: Array = np.quantile(samples, 0.5, axis=0, method="lower")
    darkest: Array = samples[lightness.argmin()]
    is_dark = usual.sum() <= (lightness.min() + lightness.max()) / 2
    is_ink_on_paper = usual.min() > (1 - NOISE) * white and np.ptp(darkest) > 2 * NOISE * white
    if is_dark or is_ink_on_paper:
        return usual
    contrast = _contrast(planes, usual)
    return usual if is_ground(contrast <= contrast.max() / 2) else darkest


def _check_blends(contrast: Array, mask: Mask, *, is_flat: bool = False, leeway: float = 1) -> None:
    """JPEG and resampling leave greys, but only along the edges of the marks."""
    top, area = contrast.max().item(), np.count_nonzero(mask)
    drawn = contrast > (0 if is_flat else NOISE * top)
    blends = np.count_nonzero(drawn & (contrast < (1 - NOISE) * top))
    lost = drawn & ~_core.dilate(mask, EDGE_WIDTH)
    if not is_flat:
        lost = _core.erode(lost, 1)  # the thinnest vessels fade when a mask is made smaller
    if (
        top <= _white(contrast) / 4
        or blends > leeway * min(MAX_BLEND_PER_MARK * area, MAX_BLEND_SHARE * mask.size)
        or np.count_nonzero(lost) > MAX_LOST_SHARE * area
    ):
        raise ValueError(SEVERAL_LEVELS)


def _strongest(planes: list[Array]) -> Array:
    return functools.reduce(np.maximum, planes)


def _contrast(planes: list[Array], ground: Array) -> Array:
    return _strongest([_distance(*pair) for pair in zip(planes, ground, strict=True)])


def _distance(plane: Array, level: float) -> Array:
    if level == 0 and plane.dtype.kind == "u":
        return plane
    origin = plane.dtype.type(level)
    return np.asarray(np.maximum(plane, origin) - np.minimum(plane, origin))


def _white(plane: Array) -> int:
    return 1 if plane.dtype.kind == "f" else int(np.iinfo(plane.dtype).max)


def _sampled(values: Array) -> Array:
    """Evenly spread over rows and columns: the step is odd, and widths are mostly even."""
    return values.ravel()[:: values.size // SAMPLED_PIXELS | 1]


def _count(values: Array) -> int:
    """How many levels there are, but for very rare ones."""
    return len(np.unique(_sampled(values)))
