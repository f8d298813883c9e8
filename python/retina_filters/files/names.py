"""Which files are pictures by their names, and what our outputs are called."""

import unicodedata

CLASSES = ".av.png"
DISC = ".disc.png"
ENHANCED = ".enhanced.png"
ERRORS = ".errors.png"
MASK = ".mask.png"
OVERLAY = ".overlay.jpg"
PROBABILITY = ".probability.png"
SEGMENTS = ".segments.csv"
OUTPUT_SUFFIXES = (CLASSES, DISC, ENHANCED, ERRORS, MASK, OVERLAY, PROBABILITY, SEGMENTS)
SET_ASIDE = "set-aside"  # the subfolder for a user's files that had to give way
PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".gif", ".bmp", ".webp"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".jp2", ".j2k", ".avif"),
)
DICOM_SUFFIXES = (".dcm", ".dicom")


def has_suffix(name: str, suffixes: tuple[str, ...]) -> bool:
    """In any case, and gzipped or not."""
    return name.lower().removesuffix(".gz").endswith(suffixes)


def folded(name: str) -> str:
    """Spell a name as the most lenient file system compares it."""
    return unicodedata.normalize("NFC", name).casefold()
