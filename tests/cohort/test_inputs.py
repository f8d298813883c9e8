"""Finding photographs, and what a table shows of them."""

import io
import os
from pathlib import Path

import numpy as np
import pydicom
import pytest

from helpers.cohorts import (
    contents,
    eye,
    table,
)
from helpers.encoders import dicom
from retina_filters.files.write import encode_image, write_atomically


def test_nothing_is_passed_over_in_silence(segment, photo, monkeypatch):
    small = eye(photo, 3)
    report = pydicom.dcmread(io.BytesIO(dicom(small)))
    del report.PixelData
    report.SOPClassUID = pydicom.uid.EncapsulatedPDFStorage
    report.save_as("in/report.dcm", enforce_file_format=True)
    for name, data in {
        "export.IMA": dicom(small, PatientName="Secret^Name"),
        "1.2.840.3": dicom(eye(photo, 4)),
        "scan.img": encode_image(small, ".jpg"),
        "oct.dcm": dicom(np.zeros((3, 8, 8), np.uint8), "MONOCHROME2"),
        "raw.NEF": encode_image(small, ".tif"),
        "a.txt": b"BMI and P1 values",
        "b.txt": b"",
        "locked/1.jpg": b"",
    }.items():
        write_atomically(Path("in", name), data)
    scandir = os.scandir
    monkeypatch.setattr(
        os, "scandir", lambda path: scandir("in/L.bmp" if str(path).endswith("locked") else path)
    )

    said = segment()
    assert set(table()) == {"L.bmp", "R.bmp", "b/L.bmp", "export.IMA", "1.2.840.3", "scan.img"}
    for words in (
        "2 .txt",
        "1 .nef",
        "1 DICOM volume",
        "1 DICOM Encapsulated PDF",
        "locked: it cannot be listed",
    ):
        assert words in said
    assert not any(b"Secret" in data for data in contents("out").values())


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no pipes among its files")
def test_a_pipe_is_never_read(segment):
    os.mkfifo("in/pipe.jpg")
    assert "pipe.jpg: it is a pipe" in segment()
    assert set(table()) == {"L.bmp", "R.bmp", "b/L.bmp"}
    assert "no regular file" in segment("in/pipe.jpg", code=1)


def test_a_manifests_columns_and_pixel_sizes_stay_with_their_rows(segment):
    lines = [
        "File;Site;status;Pixel size (µm);Sphere",
        "gone.png;L;x;3;0",
        "b\\L.bmp;Ré;007;;-2,5",
        "L.bmp;=1+1;y;6,5;1",
    ]
    Path("in/list.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    segment("in/list.csv", code=1)
    gone, second, first = table().values()
    assert (gone["status"], gone["calibre_um"], gone["Site"]) == ("failed", "", "L")
    carried = [second[name] for name in ("file", "output", "Site", "input_status", "Sphere")]
    assert carried == ["b\\L.bmp", "b/L.bmp", "Ré", "007", "-2,5"]
    assert (second["calibre_um"], first["Site"]) == ("", "'=1+1")
    assert float(first["calibre_um"]) == pytest.approx(6.5 * float(first["calibre_px"]))
    assert Path("out/results.csv").read_bytes().startswith(b"\xef\xbb\xbffile,")

    assert "leave out" in segment("in/list.csv", "--pixel-size-um", 5, code=2)
    Path("in/list.csv").write_text("file,pixel_size_um\nL.bmp,0.0065")
    assert "line 2: pixel_size_um" in segment("in/list.csv", code=2)


def test_tags_give_the_pixel_size_and_the_side_where_the_manifest_does_not(segment, photo):
    for index in range(2):
        tagged = dicom(eye(photo, index), PixelSpacing=[0.03, 0.03], ImageLaterality="L")
        Path(f"in/{index}.dcm").write_bytes(tagged)
    Path("in/list.csv").write_text("file,Eye,pixel_size_um\n0.dcm,OD,25\n1.dcm,NA,NA\nL.bmp,,")
    segment("in/list.csv")
    names = ("side", "side_source", "pixel_size_um", "pixel_size_source")
    assert [[row[name] for name in names] for row in table().values()] == [
        ["right", "given", "25", "given"],
        ["left", "dicom", "30", "dicom"],
        ["", "", "", ""],
    ]
    row = table()["1.dcm"]
    assert float(row["calibre_um"]) == pytest.approx(30 * float(row["calibre_px"]))
