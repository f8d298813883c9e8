"""The photograph that comes with the package."""

from pathlib import Path


def sample_photograph() -> Path:
    """A healthy left eye, by Mikael Häggström (CC0)."""
    return Path(__file__).with_name("retina.jpg")
