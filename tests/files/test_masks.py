"""Masks as people and tools draw them."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

import retina_filters as rf
from helpers.encoders import pillow, tiff
from retina_filters.base.image_rule import as_mask, check_vessel_mask
from retina_filters.datasets.sample import Sample
from retina_filters.files.masks import read_mask_or_map, read_vessel_mask

BLACK, WHITE, RED, GREEN, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255)
ROWS, COLUMNS = np.mgrid[:300, :320]
INVERTING = np.tile(np.arange(256, dtype="u2")[::-1] * 257, (3, 1))


def circle(radius, column=160):
    return np.hypot(ROWS - 150, COLUMNS - column) < radius


def two_trees():
    """Classes 1 and 2: lines of several widths that fan out from the disc."""
    classes = np.zeros(ROWS.shape, np.uint8)
    for index, angle in enumerate(np.linspace(0, 2 * np.pi, 14, endpoint=False)):
        start, end = (
            (round(100 + reach * np.cos(angle)), round(150 + reach * np.sin(angle)))
            for reach in (12, 300)
        )
        cv2.line(classes, start, end, 1 + index % 2, 2 + index % 3)
    return classes * circle(145)


CLASSES, DISC = two_trees(), circle(22, 100)
VESSELS = CLASSES > 0


def painted(*colours, classes=CLASSES):
    return np.array(colours, np.uint8)[classes]


def png(*colours, classes=CLASSES):
    return pillow(painted(*colours, classes=classes), "PNG")


def indexed(*colours, **options):
    image = Image.fromarray(CLASSES)
    image.putpalette(np.ravel(colours).tolist())
    return pillow(image, "PNG", **options)


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


FORMS = {
    "1-bit png": lambda mask: pillow(mask, "PNG"),
    "1-bit tiff": lambda mask: pillow(mask, "TIFF"),
    "group 4": lambda mask: pillow(mask, "TIFF", compression="group4"),
    "0/1": lambda mask: pillow(mask.astype(np.uint8), "PNG"),
    "0/1 int64": lambda mask: tiff(mask.astype(np.int64)),
    "float": lambda mask: tiff(mask.astype(np.float32)),
    "3/253 gif": lambda mask: pillow(np.where(mask, 253, 3).astype(np.uint8), "GIF"),
    "dark red": lambda mask: pillow(mask[..., None] * np.uint8([128, 0, 0]), "PNG"),
    "viridis": lambda mask: png((68, 1, 84), (253, 231, 37), classes=mask.astype(int)),
    "alpha alone": lambda mask: pillow(mask[..., None] * np.uint8([0, 0, 0, 255]), "PNG"),
    "jpeg": lambda mask: pillow(mask * np.uint8(255), "JPEG"),
}
FIELDS = {
    "round": circle(145),
    "clipped": circle(175),
    "corners alone": circle(212),
    "whole frame": np.ones_like(DISC),
    "thin frame": np.pad(np.ones((296, 316), bool), 2),
    "holed": ~DISC,
    "specked": (ROWS % 17 > 0) | (COLUMNS % 13 > 0),
    "less its vessels": circle(175) & ~VESSELS,
    "disc": DISC,
}


@pytest.mark.parametrize("form", FORMS)
def test_white_on_black_is_never_inverted(read, form):
    for name, mask in {"vessels": VESSELS, "blank": DISC & False, **FIELDS}.items():
        if (form, name) == ("alpha alone", "whole frame"):
            continue  # that is an opaque black picture
        found = read(FORMS[form](mask), rf.read_mask)
        assert found.dtype == bool
        assert np.array_equal(found, mask), name


EXACT = {
    "black on white": png(255, 0, 0),
    "1-bit on white": pillow(~VESSELS, "TIFF", compression="group4"),
    "red on white": png(WHITE, RED, RED),
    "red and blue on white": png(WHITE, RED, BLUE),
    "black and yellow on white": png(WHITE, BLACK, (255, 255, 0)),
    "red and dark blue": png(BLACK, RED, (0, 0, 60)),
    "white and dark green": png(BLACK, WHITE, (0, 90, 0)),
    "red and maroon": png(BLACK, RED, (100, 0, 0)),
    "black on clear white": png((*WHITE, 0), (*BLACK, 255), (*BLACK, 255)),
    "black and red on clear": png((*BLACK, 0), (*BLACK, 255), (*RED, 255)),
    "black and white on clear": png((0, 0), (0, 255), (255, 255)),
    "translucent on clear": png((*WHITE, 0), (*BLUE, 100), (*RED, 255)),
    "in an opaque field": png(
        (*WHITE, 0), (*BLACK, 255), (*WHITE, 255), classes=circle(145).astype(int) + VESSELS
    ),
    "palette on white": indexed(WHITE, RED, BLUE),
    "palette on clear": indexed(BLACK, BLACK, BLACK, transparency=0),
    "inverting palette": tiff(VESSELS * np.uint8(255), colormap=INVERTING),
    "white is zero": tiff(VESSELS * np.uint8(255), photometric="miniswhite"),
    "over a disc": png(BLACK, RED, BLUE, GREEN, classes=np.where(VESSELS, CLASSES, 3 * DISC)),
    "over a disc on white": png(
        WHITE, BLACK, BLACK, GREEN, classes=np.where(VESSELS, CLASSES, 3 * DISC)
    ),
}


@pytest.mark.parametrize("form", EXACT)
def test_vessels_read_as_vessels(read, form):
    for reader in (rf.read_mask, read_vessel_mask, read_mask_or_map):
        assert np.array_equal(read(EXACT[form], reader), VESSELS)
    image = Image.open(io.BytesIO(EXACT[form]))
    assert np.array_equal(as_mask(image), VESSELS)
    assert rf.evaluate(image, VESSELS, fov=None).f1 == 1


@pytest.mark.parametrize(
    "colours",
    [(0, 255, 255), (255, 0, 0), (BLACK, RED, (0, 0, 110)), (WHITE, RED, BLUE), (BLACK, RED, RED)],
)
def test_blended_edges(read, colours):
    pixels = painted(*colours)
    doubled = pixels.repeat(2, 0).repeat(2, 1)
    halved = cv2.resize(np.roll(doubled, (1, 1), (0, 1)), (320, 300), interpolation=cv2.INTER_AREA)
    blurred = cv2.GaussianBlur(pixels, (0, 0), 0.7)
    for data in (pillow(pixels, "JPEG", quality=90), pillow(halved, "PNG"), pillow(blurred, "PNG")):
        found = read(data, rf.read_mask)
        assert dice(found, VESSELS) > 0.85
        assert found[CLASSES == 2].mean() > 0.7


def test_a_disc_goes_and_crossings_of_its_colour_stay(read):
    classes = np.where(DISC | (VESSELS & circle(8, 250)), 3, CLASSES)
    pixels = painted(BLACK, RED, BLUE, GREEN, classes=classes)
    assert np.array_equal(read(pillow(pixels, "PNG"), rf.read_mask), VESSELS & ~DISC)
    found = read(pillow(pixels, "JPEG", quality=95), rf.read_mask)
    assert found[DISC].mean() < 0.05
    assert dice(found, VESSELS & ~DISC) > 0.9


def test_a_field_drawn_in_black_is_the_field(read):
    data = tiff(circle(145) * np.uint8(255), colormap=INVERTING)
    assert np.array_equal(read(data, rf.read_mask), circle(145))


def test_what_is_ambiguous_is_refused_by_name(read, rgb):
    for data, cause in [
        (png(0, 255, 127), "several levels"),
        (png(0, 255, 10), "several levels"),
        (png(0, 1, 2), "several levels"),
        (png(BLACK, RED, BLUE, classes=np.where(DISC, 1, CLASSES)), "filled shape"),
        (pillow(rgb, "PNG"), "several levels"),
        (pillow(circle(145), "PNG"), "most of the field"),
        (pillow(circle(145) & ~VESSELS, "PNG"), "most of the field"),
        (
            png((9, 9, 9), GREEN, RED, classes=circle(145).astype(int) + VESSELS),
            "most of the field",
        ),
    ]:
        for reader in (read_vessel_mask, read_mask_or_map):
            with pytest.raises(ValueError, match=f"œil gauche.*{cause}"):
                read(data, reader)
    for data in (pillow(painted(0, 255, 100), "JPEG"), pillow(rgb[..., 1], "PNG")):
        with pytest.raises(ValueError, match="several levels"):
            read(data, rf.read_mask)


def test_a_photograph_whose_red_is_saturated_is_no_mask(read, photo):
    bright = photo.copy()
    bright[..., 0] = np.where(photo[..., 0] > 40, 255, 0)
    with pytest.raises(ValueError, match="several levels"):
        read(pillow(bright, "PNG"), rf.read_mask)


def test_maps_stay_maps(read):
    levels = cv2.GaussianBlur(painted(0, 255, 160), (0, 0), 2)
    in_red = levels[..., None] * np.uint8([1, 0, 0])
    for pixels in (levels, in_red, 255 - levels):
        assert np.array_equal(read(pillow(pixels, "PNG"), read_mask_or_map), levels)


def test_a_mask_may_not_cover_most_of_a_small_field():
    check_vessel_mask(VESSELS, circle(60), "mask")
    with pytest.raises(ValueError, match=r"mask covers most of the field \(100%\)"):
        check_vessel_mask(circle(60), circle(60), "mask")


def test_a_blank_label_is_refused(tmp_path, rgb):
    Image.fromarray(rgb).save(tmp_path / "a.png")
    Image.fromarray(rgb * 0).save(tmp_path / "label.png")
    with pytest.raises(ValueError, match=r"label\.png is blank"):
        Sample("a", tmp_path / "a.png", tmp_path / "label.png").read_files()
