import gzip
import io
import struct
import tracemalloc
import zlib

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image, ImageOps
from pydicom import uid

import retina_filters as rf
from helpers.encoders import (
    DEEP,
    LOSSLESS,
    LOSSY,
    dicom,
    imagej,
    jpeg_2000,
    lossless_jpeg,
    pillow,
    tiff,
    tiff_pages,
)
from retina_filters.base.image_rule import as_photograph
from retina_filters.files.finding import other_kind
from retina_filters.files.formats.samples import HEADER_BYTES
from retina_filters.files.read import file_content, read_picture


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
    assert np.array_equal(as_photograph(indexed).pixels, indexed.convert("RGB"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(read, rgb, kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    data = pillow(rgb, kind, exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))), int)
    assert abs(read(data) - expected).mean() < 0.5
    assert np.array_equal(as_photograph(Image.open(io.BytesIO(data))).pixels, expected)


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
        (tiff_pages((rgb[..., 1], {}), (rgb, {})), "stack"),
        (tiff_pages((rgb, {}), (rgb[:20], {})), "stack"),
        (tiff_pages((rgb, {"subfiletype": 1})), "only a thumbnail"),
        (imagej(np.moveaxis(rgb, -1, 0), axes="ZYX"), "stack"),
        (pillow(Image.fromarray(rgb).convert("CMYK"), "TIFF"), "SEPARATED"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read(data)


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


@pytest.mark.parametrize("white", [1, 15, 255, 1023, 65535])
def test_a_pnm_is_white_where_it_says(read, white):
    ramp = np.array([0, white // 3, white])
    binary = ramp.astype("u1" if white < 256 else ">u2").tobytes()
    text = " ".join(map(str, ramp)).encode() + b"\n"
    for kind, samples in [(b"P5", binary), (b"P2", text)]:
        found = read(b"%s\n# 7 notes\n3 1\n%d\n%s" % (kind, white, samples))[0]
        assert found / np.iinfo(found.dtype).max == pytest.approx(ramp / white, abs=1e-4)


def test_12_bits_are_stretched(read, rgb):
    deep = np.rint(rgb * (4095 / 255)).astype(np.uint16)
    for frame, syntax in [
        (imagecodecs.jpeg8_encode(deep, 98, bitspersample=12), uid.JPEGExtended12Bit),
        (jpeg_2000(deep, bitspersample=12), uid.JPEG2000Lossless),
    ]:
        for data in (frame, dicom(deep, "RGB", 12, frame, syntax)):
            assert abs(read(data) / 257 - rgb).mean() < 1.5


def test_high_throughput_jpeg_2000(read, rgb):
    frame = imagecodecs.htj2k_encode(rgb, reversible=True)
    assert np.array_equal(read(dicom(rgb, frame=frame, syntax=uid.HTJ2KLossless)), rgb)


def test_a_pil_image_gives_what_its_file_gives(read, rgb):
    grey = rgb[..., 1] * np.uint16(257)
    for data in (LOSSY["cmyk jpeg"](rgb), pillow(grey, "PPM"), tiff(grey, byteorder=">")):
        found = as_photograph(Image.open(io.BytesIO(data))).pixels
        assert found.dtype == read(data).dtype
        assert abs(found - read(data).astype(int)).max() <= 1
    parts = [LOSSLESS[form](rgb) for form in ("thumbnail first", "imagej composite")]
    for data in (*parts, DEEP["png"](rgb * np.uint16(16))):
        with pytest.raises(ValueError, match="use read_image"):
            as_photograph(Image.open(io.BytesIO(data)))


@pytest.mark.parametrize(
    ("tags", "size", "side"),
    [
        ({}, None, None),
        ({"PixelSpacing": [0.0065, 0.0065], "ImageLaterality": "L"}, 6.5, "left"),
        ({"PixelSpacing": [0.0026, 0.0117], "Laterality": "R"}, None, "right"),
        ({"PixelSpacing": [1, 1], "ImageLaterality": "B"}, None, None),
        ({"PixelSpacing": [0, 0], "ImageLaterality": "L", "Laterality": "R"}, None, None),
        ({"PixelSpacing": None, "ImageLaterality": "R", "Laterality": ""}, None, "right"),
        ({"ImagerPixelSpacing": [0.005, 0.005]}, None, None),
    ],
)
def test_pixel_size_and_side(read, rgb, tags, size, side):
    picture = read(dicom(rgb, **tags), read_picture)
    assert (picture.pixel_size_um, picture.side) == (size, side)
    assert np.array_equal(picture.pixels, rgb)


@pytest.mark.parametrize(
    ("tags", "shape", "size"),
    [
        ({"PixelSpacing": [0.0175, 0.014]}, (100, 100), 14),
        ({"PixelSpacing": [0.01, 0.02]}, (80, 200), 10),
        ({"PixelAspectRatio": [5, 4]}, (100, 100), None),
    ],
)
@pytest.mark.parametrize("channels", [np.s_[:], 1])
def test_pixels_are_made_square(read, rgb, tags, shape, size, channels):
    pixels = rgb[..., channels].copy()
    space = "RGB" if pixels.ndim == 3 else "MONOCHROME2"
    picture = read(dicom(pixels, space, **tags), read_picture)
    assert (picture.pixel_size_um, picture.stored_shape) == (size, (80, 100))
    expected = np.asarray(Image.fromarray(pixels).resize(shape[::-1], Image.BICUBIC))
    assert picture.pixels.dtype == np.uint8
    np.testing.assert_allclose(picture.pixels, expected, atol=3)


@pytest.mark.parametrize("channels", [np.s_[:], 1])
def test_a_photograph_from_oct_converter(tmp_path, rgb, channels):
    pixels = rgb[..., channels].copy()
    space = "RGB" if pixels.ndim == 3 else "MONOCHROME2"
    tags = {
        "SOPClassUID": uid.OphthalmicTomographyImageStorage,
        "SamplesPerPixel": 1,
        "PixelSpacing": [0.01, 0.01],
    }
    for modality in ("OP", "OPT"):
        data = dicom(pixels.astype(np.uint16), space, 16, Modality=modality, **tags)
        (tmp_path / modality).write_bytes(data)
    assert other_kind(str(tmp_path / "OP")) == ""
    assert "Tomography" in other_kind(str(tmp_path / "OPT"))
    picture = read_picture(tmp_path / "OP")
    assert (picture.pixels.dtype, picture.pixel_size_um) == (np.uint8, None)
    assert np.array_equal(picture.pixels, pixels)


@pytest.mark.parametrize("reader", [rf.read_image, file_content])
def test_a_huge_file_is_refused_from_its_header(tmp_path, reader):
    with (tmp_path / "mosaic.ppm").open("wb") as file:
        file.write(b"P5\n13000 13000\n255\n")
        file.truncate(19 + 13000**2)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="150 megapixels"):
            reader(tmp_path / "mosaic.ppm")
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore")
def test_no_error_quotes_a_tag(read, rgb):
    for value in (b"RGB ", b"0001"):
        with pytest.raises(ValueError, match="cannot read") as caught:
            read(dicom(rgb, NumberOfFrames="0001").replace(value, b"Anne"))
        assert "Anne" not in str(caught.value)


@pytest.mark.parametrize("form", [name for name in LOSSLESS | LOSSY if "dicom" in name])
def test_a_frame_must_be_as_large_as_its_tags_say(read, rgb, form):
    dataset = pydicom.dcmread(io.BytesIO((LOSSLESS | LOSSY)[form](rgb)))
    dataset.Rows = dataset.Columns = 8
    dataset.save_as(buffer := io.BytesIO())
    with pytest.raises(ValueError, match="size that its tags say"):
        read(buffer.getvalue())


@pytest.mark.parametrize("form", ["no picture", "png", "lzw tiff", "dicom", "deflated dicom"])
def test_packed_zeros_cost_little_memory(read, rgb, form):
    zeros = bytes(150_000_000)
    if form == "deflated dicom":
        data = dicom(rgb, syntax=uid.DeflatedExplicitVRLittleEndian, PixelData=zeros)
    else:
        start = LOSSLESS[form](rgb) if form in LOSSLESS else b""
        data = gzip.compress(start) + 150 * gzip.compress(zeros[:1_000_000])
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"not a JPEG|far more|size that its tags say"):
            read(data)
        assert tracemalloc.get_traced_memory()[1] < len(zeros) / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("form", ["bmp", "dicom", "rgba tiff"])
def test_a_large_gzipped_picture_is_read_whole(read, rgb, form):
    large = np.tile(rgb, (30, 25, 1))
    assert np.array_equal(read(gzip.compress(LOSSLESS[form](large), 0)), large)


def test_a_gzipped_frame_may_be_longer_than_a_header(read, rgb):
    frame = lossless_jpeg(rgb) + bytes(HEADER_BYTES)
    data = dicom(rgb, frame=frame, syntax=uid.JPEGLosslessSV1)
    assert np.array_equal(read(gzip.compress(data, 1)), rgb)
