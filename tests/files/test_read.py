import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import retina_filters as rf
from helpers.encoders import DEEP, LOSSLESS, LOSSY, dicom, pillow, tiff


@pytest.fixture
def rgb(photo):
    return photo[150:230, 40:140].copy()


@pytest.fixture
def read(tmp_path):
    def read_bytes(data, reader=rf.read_image):
        path = tmp_path / "œil gauche"
        path.write_bytes(data)
        return reader(path)

    return read_bytes


@pytest.mark.parametrize("form", LOSSLESS)
def test_lossless_forms(read, rgb, form):
    assert np.array_equal(read(LOSSLESS[form](rgb)), rgb)


@pytest.mark.parametrize("form", DEEP)
def test_16_bits_are_kept(read, rgb, form):
    deep = rgb * np.uint16(256) + 77
    assert np.array_equal(read(DEEP[form](deep)), deep)


@pytest.mark.filterwarnings("ignore:.*Photometric Interpretation")
@pytest.mark.parametrize("form", LOSSY)
def test_lossy_forms_keep_their_colours(read, rgb, form):
    assert abs(read(LOSSY[form](rgb)) - rgb.astype(int)).mean() < 2.5


@pytest.mark.parametrize("kind", ["PNG", "GIF", "BMP", "TIFF"])
def test_palettes_are_looked_up(read, rgb, kind):
    indexed = Image.fromarray(rgb).quantize(60)
    assert np.array_equal(read(pillow(indexed, kind)), indexed.convert("RGB"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(read, rgb, kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    data = pillow(rgb, kind, exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))), int)
    assert abs(read(data) - expected).mean() < 0.5


def test_grey_is_scaled_by_its_bits_and_polarity(read):
    ramp = np.array([[0, 341, 1023]], np.uint16)
    assert read(dicom(ramp, "MONOCHROME2", 10)).tolist() == [[0, 21845, 65535]]
    assert read(dicom(ramp, "MONOCHROME1", 10)).tolist() == [[65535, 43690, 0]]
    assert read(tiff(ramp, photometric="miniswhite")).tolist() == (65535 - ramp).tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("write", (LOSSLESS | LOSSY).values(), ids=LOSSLESS | LOSSY)
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.9])
def test_truncated_files_are_refused(read, rgb, write, kept):
    data = write(rgb)
    with pytest.raises(ValueError, match=r"œil gauche.*truncated"):
        read(data[: int(len(data) * kept)])


def test_the_size_limit_is_checked_before_decoding(read, rgb):
    header = b"IHDR" + struct.pack(">IIBBBBB", 20000, 20000, 8, 2, 0, 0, 0)
    png = pillow(rgb, "PNG")
    huge_png = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    for data in (huge_png, b"P6 20000 20000 255 ", dicom(rgb, Rows=20000, Columns=20000)):
        with pytest.raises(ValueError, match="150 megapixels"):
            read(data)


def test_what_cannot_be_read_rightly_is_named(read, rgb):
    for data, cause in [
        (b"", "empty"),
        (b"file,eye\n1.jpg,left\n", "not a JPEG"),
        (dicom(rgb, PhotometricInterpretation="YBR_PARTIAL_422"), "YBR_PARTIAL_422"),
        (dicom(np.stack([rgb, rgb])), "2 frames"),
        (tiff(np.stack([rgb, rgb])), "stack"),
        (pillow(Image.fromarray(rgb).convert("CMYK"), "TIFF"), "SEPARATED"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read(data)


MASKS = {
    "1-bit png": lambda mask: pillow(mask, "PNG"),
    "1-bit tiff": lambda mask: pillow(mask, "TIFF"),
    "0/1": lambda mask: pillow(mask.astype(np.uint8), "PNG"),
    "0/1 int64": lambda mask: tiff(mask.astype(np.int64)),
    "float": lambda mask: tiff(mask.astype(np.float32)),
    "3/253 gif": lambda mask: pillow(np.where(mask, 253, 3).astype(np.uint8), "GIF"),
    "dark red": lambda mask: pillow(mask[..., None] * np.uint8([128, 0, 0]), "PNG"),
    "alpha alone": lambda mask: pillow(mask[..., None] * np.uint8([0, 0, 0, 255]), "PNG"),
    "jpeg": lambda mask: pillow(mask * np.uint8(255), "JPEG"),
}


@pytest.mark.parametrize("form", MASKS)
def test_mask_forms(read, rgb, form):
    for mask in (rgb[..., 1] < 90, np.zeros((5, 5), bool)):
        found = read(MASKS[form](mask), rf.read_mask)
        assert found.dtype == bool
        assert np.array_equal(found, mask)


def test_photographs_and_class_maps_are_no_masks(read, rgb):
    for pixels in (rgb, rgb[..., 1] % 3):
        with pytest.raises(ValueError, match="not black and white"):
            read(pillow(pixels, "PNG"), rf.read_mask)


def test_a_tiff_never_gives_the_pixels_of_a_neighbouring_file(tmp_path):
    """Each file of an OME-TIFF set describes all of them."""
    images = "".join(
        f'<Image ID="Image:{index}"><Pixels ID="Pixels:{index}" DimensionOrder="XYZCT" '
        'Type="uint8" SizeX="9" SizeY="8" SizeZ="1" SizeC="1" SizeT="1">'
        f'<TiffData IFD="0" PlaneCount="1"><UUID FileName="{index}.tif">urn:uuid:{index}</UUID>'
        "</TiffData></Pixels></Image>"
        for index in range(2)
    )
    for index in range(2):
        description = f'<?xml version="1.0"?><OME UUID="urn:uuid:{index}">{images}</OME>'
        pixels = np.full((8, 9), index, np.uint8)
        tifffile.imwrite(tmp_path / f"{index}.tif", pixels, description=description, metadata=None)
    assert [rf.read_image(tmp_path / f"{index}.tif").max() for index in range(2)] == [0, 1]
