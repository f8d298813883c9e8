import gzip
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from retina_filters.datasets import (
    DatasetError,
    Sample,
    k_fold,
    leave_one_out,
    load_dataset,
    standard_split,
)
from retina_filters.datasets.matching import match

LABEL = np.eye(24, dtype=np.uint8) * 255


def make(root, *names, pixels=LABEL):
    for name in names:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        plain = path.with_name(path.name.removesuffix(".gz"))
        Image.fromarray(pixels).save(plain)
        if plain != path:
            path.write_bytes(gzip.compress(plain.read_bytes()))
            plain.unlink()


LAYOUTS = {
    "DRIVE": ("training/images/21_training.tif", "training/1st_manual/21_manual1.gif"),
    "STARE": ("stare-images/im0044.ppm.gz", "labels-ah/im0044.ah.ppm.gz"),
    "HRF": ("images/01_dr.JPG", "manual1/01_dr.tif"),
    "CHASEDB1": ("Image_01L.jpg", "Image_01L_1stHO.png"),
    "FIVES": ("train/Original/1_A.png", "train/Ground truth/1_A.png"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_publishers_layouts(tmp_path, name):
    make(tmp_path / name, *LAYOUTS[name])
    (sample,) = load_dataset(name.lower(), data=tmp_path, split="train")
    assert (sample.image, sample.label) == tuple(tmp_path / name / file for file in LAYOUTS[name])
    assert load_dataset(tmp_path / name) == [sample]
    assert np.array_equal(sample.read()[1], LABEL > 0)


def test_stare_masks_numbered_by_rank(tmp_path):
    make(tmp_path, *LAYOUTS["STARE"])
    make(tmp_path, "fov/im0006.gif", pixels=LABEL | 255)
    assert load_dataset(tmp_path)[0].fov.name == "im0006.gif"


def test_drive_without_test_labels(tmp_path):
    make(tmp_path, *LAYOUTS["DRIVE"], "test/images/01_test.tif")
    assert len(load_dataset(tmp_path, split="train")) == 1
    with pytest.raises(DatasetError, match="DRIVE downloads have no test labels"):
        load_dataset(tmp_path)


def test_every_fault_is_named(tmp_path):
    make(tmp_path, *(f"images/{name}.png" for name in "abcde"), "labels/a.png", "labels/d.png")
    make(tmp_path, "labels/b.png", pixels=LABEL[1:])
    make(tmp_path, "labels/e.png", pixels=LABEL | 255)
    (tmp_path / "images/d.png").write_bytes(b"")
    with pytest.raises(DatasetError) as caught:
        load_dataset(tmp_path)
    causes = ["size mismatch", "c.png has no label", "d.png: the file is empty", "mostly white"]
    assert all(cause in fault for cause, fault in zip(causes, caught.value.faults, strict=True))


def test_files_are_matched_by_name():
    names = ["1.jpg", "1_2.jpg", "10.jpg", "a/1.jpg", "3.jpg"]
    files = ["1_seg.png", "1_2.PNG", "10.jpg.mask.png", "10.jpg.overlay.jpg", "a/1.gif", "3_1.png"]
    found = match(names, {name: name for name in files})
    assert found == dict(zip(names, [*files[:3], "a/1.gif"], strict=False))
    with pytest.raises(DatasetError, match="several files"):
        match(["1.jpg"], {name: name for name in ("1_a.png", "1_b.png")})
    with pytest.raises(DatasetError, match="could belong to"):
        match(["1.jpg", "1.png"], {"1.gif": "1.gif"})


@pytest.mark.parametrize(
    "text",
    [
        "image,label,site\né/1.png,l.png,007\n",
        "\ufeffImage;Label;Site;\r\né\\1.png;l.png;007;\r\n;;;\r\n",
        'Study of 2019\n\nimage\tlabel\tsite\n"é/1.png"\t l.png \t007',
    ],
)
def test_manifests_as_people_save_them(tmp_path, text):
    make(tmp_path, "é/1.png", "l.png")
    (tmp_path / "set.csv").write_bytes(text.encode())
    expected = Sample("1.png", tmp_path / "é/1.png", tmp_path / "l.png", columns={"site": "007"})
    assert load_dataset(tmp_path / "set.csv") == [expected]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("image,label\né.png,l.png".encode("cp1252"), "CSV UTF-8"),
        (b"image,label,split\n1.png,l.png,trian", "line 2: split must be"),
        (b"file,mask\n1.png,l.png", "no header line"),
        (b"image,label\n1.png,l.png\n./1.png,m.png", "line 3: ./1.png is also on line 2"),
        (b"image,label\n1,2.png,l.png", "line 2: more cells"),
        (b'image,label,note\n1.png,l.png,"open\n2.png,m.png,x', "unexpected end"),
    ],
)
def test_bad_manifests(tmp_path, data, cause):
    (tmp_path / "set.csv").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        load_dataset(tmp_path / "set.csv")


def people(count):
    return [
        Sample(
            f"{i}{eye}", Path(f"{i}{eye}"), None, columns={"patient": str(i), "group": "abc"[i % 3]}
        )
        for i in range(count)
        for eye in "LR"
    ]


def test_folds_are_stratified_and_keep_patients_together():
    samples = people(15)
    folds = k_fold(samples, 5)
    assert Counter(one for fold in folds for one in fold.test) == Counter(samples)
    assert folds == k_fold(samples, 5) != k_fold(samples, 5, seed=1)
    for fold in folds:
        assert Counter(one.columns["group"] for one in fold.test) == {"a": 2, "b": 2, "c": 2}
    for fold in folds + leave_one_out(samples):
        train, test = ({one.columns["patient"] for one in side} for side in fold)
        assert not train & test
        assert len(train | test) == 15


def test_a_patient_in_both_splits_is_refused():
    samples = [
        Sample(split, Path(split), None, columns={"patient": "7", "split": split})
        for split in ("train", "test")
    ]
    with pytest.raises(ValueError, match="patient 7"):
        standard_split(samples)
