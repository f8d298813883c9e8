"""The image rule: which arrays are pictures and masks, and what their values mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from retina_filters import _core
from retina_filters.base.arrays import Array, Mask
from retina_filters.base.marks import marks_of, marks_or_map_of
from retina_filters.base.pillow import is_pil_image, pixels_of
from retina_filters.base.shapes import hull_of

MAX_PIXELS = 150_000_000
MAX_SIDE = 65_535
MAX_VESSEL_SHARE = 0.5  # of the field
MIN_FILLED_FIELD_SHARE = 0.3  # of the frame


@dataclass(frozen=True)
class Photograph:
    """Checked pixels, (H, W) or (H, W, 3), with any strides."""

    pixels: Array
    is_12_bit: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]


def check_size(name: str, height: int, width: int) -> None:
    if height * width > MAX_PIXELS or max(height, width) > MAX_SIDE:
        raise ValueError(
            f"{name} is too large: {width}×{height} pixels, and the limit is "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE} pixels a side"
        )


def as_photograph(image: ArrayLike, name: str = "img") -> Photograph:
    """Check a whole photograph. Alpha is dropped, and a uint16 one may hold 12 bits."""
    pixels = _check_values(name, _colours(name, image))
    is_12_bit = pixels.dtype == np.uint16 and all(band.max() <= 4095 for band in _bands(pixels))
    return Photograph(pixels, is_12_bit)


def as_grey(image: ArrayLike, name: str = "gray") -> Array:
    """Check one channel, and make it contiguous uint8, uint16 or float32 without rescaling."""
    pixels = _colours(name, image)
    if pixels.ndim != 2:
        raise ValueError(
            f"{name} must have one channel; got shape {np.shape(image)}. "
            "For the green one, pass img[..., 1]"
        )
    pixels = _check_values(name, pixels)
    return np.require(pixels, np.float32 if pixels.dtype.kind == "f" else None, ["C", "A"])


def as_mask(mask: ArrayLike, name: str = "mask", shape: tuple[int, ...] | None = None) -> Mask:
    """Check a mask: bool, or 0 and one other value. Anything else needs a threshold."""
    values = as_plane(_drawn(name, mask, marks_of), name, shape)
    if values.dtype == np.bool_:
        return np.ascontiguousarray(values)
    inside: Mask = np.ascontiguousarray(values != 0)
    top = values.max()
    if not (top >= 0 and np.count_nonzero(values == top if top else 0) == np.count_nonzero(inside)):
        raise ValueError(
            f"{name} must be a mask, of bool or of 0 and one other value; got more levels, from "
            f"{values.min()} to {top}. Threshold it, or load it with read_mask"
        )
    return inside


def check_vessel_mask(mask: Mask, inside: Mask | None, name: str) -> None:
    """Refuse a mask that covers most of the field `inside`.

    Where that is None, the field is the hull of a mask that is large enough to be one.
    """
    if inside is None:
        if np.count_nonzero(mask) < MIN_FILLED_FIELD_SHARE * mask.size:
            return
        inside = hull_of(mask)
    covered, field = np.count_nonzero(mask & inside), np.count_nonzero(inside)
    if covered > MAX_VESSEL_SHARE * field:
        raise ValueError(
            f"{name} covers most of the field ({covered / field:.0%}), so it is no vessel mask. "
            "Is it mostly white because it is inverted, or a field of view?"
        )


def as_plane(array: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Array:
    """Check that an array is a plane of numbers, of the given shape if there is one."""
    values = _as_array(name, _drawn(name, array, marks_or_map_of))
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.ndim != 2 or (shape is not None and values.shape != shape):
        raise ValueError(f"{name} must have shape {shape or '(H, W)'}; got {values.shape}")
    check_size(name, *values.shape)
    return values


def _drawn(name: str, array: ArrayLike, interpret: Callable[[Array], Array]) -> ArrayLike:
    """A PIL image is read as its file is. An array has no palette and no ground to tell."""
    if not is_pil_image(array):
        return array
    try:
        return interpret(_as_array(name, array))
    except ValueError as error:
        raise ValueError(f"{name} must be a mask: {error}") from error


def _as_array(name: str, array: object) -> Array:
    if is_pil_image(array):
        check_size(name, array.height, array.width)
        array = pixels_of(array)
    values = np.asarray(array)
    if values.dtype.kind not in "buif":
        received = f"dtype {values.dtype}" if values.ndim else type(array).__name__
        hint = "" if values.ndim else ". To load a file, use read_image or read_mask"
        raise TypeError(f"{name} must be an array of real numbers; got {received}{hint}")
    if values.size == 0:
        raise ValueError(f"{name} is empty; got shape {values.shape}")
    return values


def _bands(pixels: Array) -> list[Array]:
    """Slices that fit in the cache, so that a second pass over each is nearly free."""
    along = pixels if abs(pixels.strides[0]) >= abs(pixels.strides[1]) else pixels.swapaxes(0, 1)
    rows = 1 + 2**18 // along[0].nbytes
    return [along[start : start + rows] for start in range(0, len(along), rows)]


def _colours(name: str, image: ArrayLike) -> Array:
    pixels = _as_array(name, image)
    shape = pixels.shape
    if pixels.ndim == 3 and shape[0] <= 4 < shape[2]:
        raise ValueError(
            f"{name} must have channels last; got shape {shape}, which looks channels-first. "
            f"Pass np.moveaxis({name}, 0, -1)"
        )
    if pixels.ndim == 3 and shape[2] <= 4:
        pixels = pixels[..., :3] if shape[2] >= 3 else pixels[..., 0]
    elif pixels.ndim != 2:
        raise ValueError(f"{name} must have shape (H, W), (H, W, 3) or (H, W, 4); got {shape}")
    check_size(name, shape[0], shape[1])
    return pixels


def _check_values(name: str, pixels: Array) -> Array:
    kind, size = pixels.dtype.kind, pixels.dtype.itemsize
    if not ((kind == "u" and size <= 2) or (kind == "f" and size <= 8)):
        raise TypeError(f"{name} must be uint8, uint16 or float; got dtype {pixels.dtype}")
    pixels = pixels.astype(f"{kind}{max(size, 4) if kind == 'f' else size}", copy=False)
    if kind == "f":
        extremes = np.array([(band.min(), band.max()) for band in _bands(pixels)])
        low, high = extremes.min(), extremes.max()
        if not (np.isfinite(low) and np.isfinite(high)):
            raise ValueError(f"{name} must be finite; got NaN or infinite values")
        # Cubic and Lanczos resampling overshoot 0-1 a little; other conventions overshoot it a lot.
        if low < -_core.FLOAT_OVERSHOOT or high > 1 + _core.FLOAT_OVERSHOOT:
            raise ValueError(
                f"{name} is float, so its values must span 0-1; got {low:g} to {high:g}. "
                "If they span 0-255, divide by 255"
            )
    return pixels
