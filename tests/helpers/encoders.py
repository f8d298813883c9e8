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


def dicom(pixels, space="RGB", bits=8, frame=None, syntax=uid.JPEGBaseline8Bit, **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    dataset.set_pixel_data(pixels, space, bits)
    dataset.update(tags)
    if frame:
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.PixelData = encapsulate([frame])
        dataset["PixelData"].VR = "OB"
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def lossless_jpeg(rgb):
    return imagecodecs.jpeg8_encode(rgb, lossless=True, colorspace="RGB", outcolorspace="RGB")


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
}
DEEP = {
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
    "jpeg tiff": lambda rgb: tiff(rgb, compression="jpeg"),
    "ybr dicom": lambda rgb: dicom(np.asarray(Image.fromarray(rgb).convert("YCbCr")), "YBR_FULL"),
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
