"""Vessel enhancement: Dharmawan et al. 2019, equations 1, 11 and 12."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from retina_filters import _core
from retina_filters.base.arrays import FloatImage, Mask
from retina_filters.base.checks import check_bool, check_choice
from retina_filters.base.grey import GREEN, LUMA
from retina_filters.base.masks import clear_outside
from retina_filters.base.threads import thread_count
from retina_filters.files.given import ImageLike, given_photograph
from retina_filters.filters.bank import FilterBank, planned
from retina_filters.filters.clahe import equalise
from retina_filters.filters.sizes import PRESETS, bank_for, default_sizes
from retina_filters.photograph.extent import extent_of
from retina_filters.photograph.fov import FovLike, given_or_detected


def enhance(
    img: ImageLike,
    *,
    fov: FovLike | None = None,
    preset: str | None = None,
    bank: FilterBank | None = None,
    bright_vessels: bool = False,
    threads: int | None = None,
) -> FloatImage:
    """Deepen the vessels of a fundus photograph.

    The photograph is made grey and equalised by `clahe`, and `vessel_response` is subtracted
    from that. The paper calls the result f_en.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
        uint8 and uint16 span their type's range, uint16 that stays at or below 4095 is 12-bit,
        and floats span 0-1.
    fov : (H, W) mask or FieldOfView, optional
        Detected if not given.
    preset : {"drive", "stare", "hrf"}, optional
        The paper's scales for that data set, on luma. The default takes the green channel, and
        scales that follow the diameter of the field of view.
    bank : FilterBank, optional
        Kernels of your own, which should answer to dark lines. Not with `preset`.
    bright_vessels : bool
        For angiograms and the like. The picture is inverted first, so the result looks as usual.
    threads : int, optional
        The result is the same to the bit for any number.

    Returns
    -------
    (H, W) float32 array
        In [0, 1]. Vessels are dark. It is 0 outside the field of view.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, equation 1.

    Examples
    --------
    >>> import retina_filters as rf
    >>> enhanced = rf.enhance(rf.datasets.sample_photograph())
    >>> enhanced.shape, enhanced.dtype.name
    ((1411, 1411), 'float32')
    """
    return _filter(img, fov, preset, bank, bright_vessels, threads, subtract=True)


def vessel_response(
    img: ImageLike,
    *,
    fov: FovLike | None = None,
    preset: str | None = None,
    bank: FilterBank | None = None,
    bright_vessels: bool = False,
    threads: int | None = None,
) -> FloatImage:
    """How much each pixel of a fundus photograph looks like a vessel.

    This is the response of `dolph_chebyshev_bank` to the equalised grey photograph, which
    `enhance` subtracts. The paper calls it f_b.

    Parameters
    ----------
    img : array or path
        The photograph: grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4), or its file.
    fov, preset, bank, bright_vessels, threads
        As for `enhance`.

    Returns
    -------
    (H, W) float32 array
        A contrast in 0-1 units: vessels are bright, and bright lesions may be negative.
        It is 0 outside the field of view.

    References
    ----------
    Dharmawan, Li, Ng and Rahardja, "A New Hybrid Algorithm for Retinal Vessels Segmentation on
    Fundus Images", IEEE Access, 2019, equations 11 and 12.

    Examples
    --------
    >>> import retina_filters as rf
    >>> response = rf.vessel_response(rf.datasets.sample_photograph(), preset="stare")
    >>> response.shape, float(response[0, 0])
    ((1411, 1411), 0.0)
    """
    return _filter(img, fov, preset, bank, bright_vessels, threads, subtract=False)


def _filter(
    img: ImageLike,
    fov: FovLike | None,
    preset: str | None,
    bank: FilterBank | None,
    bright_vessels: bool,
    threads: int | None,
    *,
    subtract: bool,
) -> FloatImage:
    if preset is not None:
        if bank is not None:
            raise ValueError(f"give preset or bank, not both; got preset={preset!r} and {bank!r}")
        bank = bank_for(PRESETS[check_choice("preset", preset, PRESETS)])
    bright_vessels = check_bool("bright_vessels", bright_vessels)
    threads = thread_count(threads)
    photo = given_photograph(img)
    mask = given_or_detected(fov, photo, threads).mask
    extent = extent_of(mask)
    kernels = planned(bank_for(default_sizes(extent.growth)) if bank is None else bank)

    equalised = equalise(photo, mask, LUMA if preset else GREEN, threads, invert=bright_vessels)
    return filter_equalised(equalised, mask, kernels, extent.rim_width, threads, subtract=subtract)


def filter_equalised(
    equalised: NDArray[np.uint8],
    mask: Mask,
    kernels: _core.Bank,
    rim: int,
    threads: int,
    *,
    subtract: bool = True,
) -> FloatImage:
    """The equalised picture less the bank's response, or that response without `subtract`."""
    filled = _core.fill_surround(equalised, mask, rim, kernels.radius, threads)
    response = kernels.respond(filled, mask, threads)
    if subtract:
        _core.subtract_response(response, equalised, mask, threads)
    else:
        clear_outside(response, mask, threads)
    return response
