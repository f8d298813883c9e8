"""Which files are pictures by their names, and what our outputs are called."""

CLASSES = ".av.png"
DISC = ".disc.png"
ENHANCED = ".enhanced.png"
ERRORS = ".errors.png"
MASK = ".mask.png"
OVERLAY = ".overlay.jpg"
PROBABILITY = ".probability.png"
SEGMENTS = ".segments.csv"
OUTPUT_SUFFIXES = (CLASSES, DISC, ENHANCED, ERRORS, MASK, OVERLAY, PROBABILITY, SEGMENTS)
PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".gif", ".bmp", ".webp"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".jp2", ".j2k", ".avif"),
)
DICOM_SUFFIXES = (".dcm", ".dicom")


def has_suffix(name: str, suffixes: tuple[str, ...]) -> bool:
    """In any case, and gzipped or not."""
    return name.lower().removesuffix(".gz").endswith(suffixes)
