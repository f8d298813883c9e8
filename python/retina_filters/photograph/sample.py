"""The photograph that comes with the package."""

from pathlib import Path


def sample_photograph() -> Path:
    """The photograph that comes with the package: a healthy left eye, by Mikael Häggström (CC0).

    Returns
    -------
    Path
        A JPEG file of 1411×1411 pixels.

    Examples
    --------
    >>> import retina_filters as rf
    >>> rf.datasets.sample_photograph().name
    'retina.jpg'
    """
    return Path(__file__).with_name("retina.jpg")
