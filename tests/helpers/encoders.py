"""Pictures as the bytes of many kinds of file."""

import gzip
import io

import cv2
import imagecodecs
import numpy as np
import pydicom
import tifffile
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate


def pillow(image, kind, **options):
    buffer = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        buffer, kind, **options
    )
    return buffer.getvalue()


def tiff(pixels, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, pixels, **options)
    return buffer.getvalue()


def tiff_pages(*pages, **options):
    """Each page is its pixels and its options."""
    with tifffile.TiffWriter(buffer := io.BytesIO(), **options) as file:
        for pixels, tags in pages:
            file.write(pixels, **{"metadata": None} | tags)
    return buffer.getvalue()


def imagej(channels, **metadata):
    return tiff(channels, imagej=True, metadata={"axes": "CYX", "mode": "composite", **metadata})


def dicom(pixels, space="RGB", bits=8, frame=None, syntax=None, **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    dataset.set_pixel_data(pixels, space, bits)
    dataset.update(tags)
    if syntax == uid.RLELossless and not frame:
        dataset.compress(syntax, encoding_plugin="pydicom")
    elif frame or syntax:
        dataset.file_meta.TransferSyntaxUID = syntax or uid.JPEGBaseline8Bit
    if frame:
        dataset.PixelData = encapsulate([bytes(frame)], fragments_per_frame=2)
        dataset["PixelData"].VR = "OB"
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def lossless_jpeg(rgb):
    return imagecodecs.jpeg8_encode(rgb, lossless=True, colorspace="RGB", outcolorspace="RGB")


def jpeg_2000(pixels, **options):
    return imagecodecs.jpeg2k_encode(pixels, **{"codecformat": "j2k", "reversible": True} | options)


def ycbcr(rgb):
    return np.asarray(Image.fromarray(rgb).convert("YCbCr"))


def with_adobe_marker(jpeg):
    return jpeg[:2] + b"\xff\xee\x00\x0eAdobe\x00\x64\0\0\0\0\x01" + jpeg[20:]


LOSSLESS = {
    "png": lambda rgb: pillow(rgb, "PNG"),
    "rgba png": lambda rgb: pillow(np.dstack([rgb, rgb[..., 1]]), "PNG"),
    "bmp": lambda rgb: pillow(rgb, "BMP"),
    "ppm": lambda rgb: pillow(rgb, "PPM"),
    "gzipped ppm": lambda rgb: gzip.compress(pillow(rgb, "PPM")),
    "webp": lambda rgb: pillow(rgb, "WEBP", lossless=True),
    "lzw tiff": lambda rgb: pillow(rgb, "TIFF", compression="tiff_lzw"),
    "rgba tiff": lambda rgb: pillow(np.dstack([rgb, rgb[..., 1]]), "TIFF"),
    "dicom": dicom,
    "planar dicom": lambda rgb: dicom(
        rgb, PlanarConfiguration=1, PixelData=rgb.transpose(2, 0, 1).tobytes()
    ),
    "lossless jpeg dicom": lambda rgb: dicom(
        rgb, frame=lossless_jpeg(rgb), syntax=uid.JPEGLosslessSV1
    ),
    "jpeg-ls dicom": lambda rgb: dicom(
        rgb, frame=imagecodecs.jpegls_encode(rgb), syntax=uid.JPEGLSLossless
    ),
    "jpeg 2000 dicom": lambda rgb: dicom(
        rgb, frame=jpeg_2000(rgb), syntax=uid.JPEG2000Lossless, PhotometricInterpretation="YBR_RCT"
    ),
    "mistagged jpeg 2000 dicom": lambda rgb: dicom(
        rgb, "YBR_FULL", frame=jpeg_2000(rgb, mct=True), syntax=uid.JPEG2000Lossless
    ),
    "rle dicom": lambda rgb: dicom(rgb, syntax=uid.RLELossless),
    "deflated dicom": lambda rgb: dicom(rgb, syntax=uid.DeflatedExplicitVRLittleEndian),
    "jp2": lambda rgb: pillow(rgb, "JPEG2000"),
    "j2k": jpeg_2000,
    "thumbnail first": lambda rgb: tiff_pages((rgb[::4, ::4], {"subfiletype": 1}), (rgb, {})),
    "unmarked thumbnail": lambda rgb: tiff_pages((rgb[::4, ::4], {}), (rgb, {})),
    "picture below its thumbnail": lambda rgb: tiff_pages(
        (rgb[::4, ::4], {"subfiletype": 1, "subifds": 1}), (rgb, {})
    ),
    "imagej composite": lambda rgb: imagej(np.moveaxis(rgb, -1, 0)),
    "imagej with tints": lambda rgb: imagej(
        np.moveaxis(rgb, -1, 0)[[2, 0, 1]],
        LUTs=[np.outer(np.eye(3)[tint], range(256)).astype(np.uint8) for tint in (2, 0, 1)],
    ),
}
DEEP = {
    "jp2": lambda rgb: jpeg_2000(rgb, codecformat="jp2"),
    "imagej composite": LOSSLESS["imagej composite"],
    "jpeg 2000 dicom": lambda rgb: dicom(rgb, "RGB", 16, jpeg_2000(rgb), uid.JPEG2000Lossless),
    "rle dicom": lambda rgb: dicom(rgb, bits=16, syntax=uid.RLELossless),
    "png": lambda rgb: cv2.imencode(".png", rgb[..., ::-1])[1].tobytes(),
    "ppm": lambda rgb: cv2.imencode(".ppm", rgb[..., ::-1])[1].tobytes(),
    "tiff": lambda rgb: tiff(rgb, byteorder=">", compression="lzw"),
    "planar tiff": lambda rgb: tiff(
        rgb.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
    ),
    "dicom": lambda rgb: dicom(rgb, bits=16),
}
LOSSY = {
    "jpeg": lambda rgb: pillow(rgb, "JPEG", quality=95),
    "progressive jpeg": lambda rgb: pillow(rgb, "JPEG", quality=95, progressive=True),
    "cmyk jpeg": lambda rgb: pillow(Image.fromarray(rgb).convert("CMYK"), "JPEG", quality=95),
    "gif": lambda rgb: pillow(rgb, "GIF"),
    "avif": lambda rgb: pillow(rgb, "AVIF", quality=95),
    "jpeg with restarts": lambda rgb: pillow(rgb, "JPEG", quality=95, restart_marker_rows=1),
    "tiled jpeg tiff": lambda rgb: tiff(rgb, compression="jpeg", tile=(32, 48)),
    "libtiff's jpeg": lambda rgb: pillow(
        rgb, "TIFF", compression="jpeg", quality=95, strip_size=9600
    ),
    "libtiff's rgba jpeg": lambda rgb: pillow(
        np.dstack([rgb, rgb[..., 0]]), "TIFF", compression="jpeg", quality=95
    ),
    "lossless ybr dicom": lambda rgb: dicom(
        rgb, "YBR_FULL", frame=lossless_jpeg(ycbcr(rgb)), syntax=uid.JPEGLosslessSV1
    ),
    "ybr jpeg 2000 dicom": lambda rgb: dicom(
        rgb, "YBR_FULL", frame=jpeg_2000(ycbcr(rgb), mct=False), syntax=uid.JPEG2000Lossless
    ),
    "unmarked subsampled dicom": lambda rgb: dicom(
        rgb, frame=b"\xff\xd8" + LOSSY["jpeg"](rgb)[20:]
    ),
    "jpeg tiff": lambda rgb: tiff(rgb, compression="jpeg"),
    "ybr dicom": lambda rgb: dicom(ycbcr(rgb), "YBR_FULL"),
    "jpeg dicom": lambda rgb: dicom(
        rgb, "YBR_FULL", frame=LOSSY["jpeg"](rgb), PhotometricInterpretation="YBR_FULL_422"
    ),
    "adobe jpeg dicom": lambda rgb: dicom(
        rgb, "YBR_FULL", frame=with_adobe_marker(LOSSY["jpeg"](rgb))
    ),
    "mistagged jpeg dicom": lambda rgb: dicom(rgb, "RGB", frame=LOSSY["jpeg"](rgb)),
    "mistagged adobe dicom": lambda rgb: dicom(
        rgb, "RGB", frame=with_adobe_marker(LOSSY["jpeg"](rgb))
    ),
    "rgb jpeg dicom": lambda rgb: dicom(
        rgb, "RGB", frame=pillow(rgb, "JPEG", quality=95, keep_rgb=True)
    ),
}
