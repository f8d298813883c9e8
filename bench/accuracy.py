"""Prints the tables of docs/accuracy.md that no single command gives. Needs RETINA_FILTERS_DATA."""

import sys

import cv2
import numpy as np
from skimage.morphology import skeletonize

import retina_filters as rf
from retina_filters.datasets import load_dataset

SETS = ("STARE", "CHASE_DB1", "HRF")
METHODS = {
    "unet": "unet",
    "kmeans": "kmeans",
    "kmeans, 2 clusters": rf.KMeans(clusters=2),
    "kmeans, Gaussian": rf.KMeans(enhancement="gaussian"),
    "kmeans, Frangi": rf.KMeans(enhancement="frangi"),
    "fcm": "fcm",
    "fcm, 2 clusters": rf.FuzzyCMeans(clusters=2),
    "svm": "svm",
    "kmeans-svm": "kmeans-svm",
}


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def methods():
    """Pooled accuracy / F1 on the test splits, then accuracy on all of STARE."""
    cases = [[one.read() for one in load_dataset(name, split="test")] for name in SETS]
    cases.append([one.read() for one in load_dataset("STARE")])
    for name, method in METHODS.items():
        *tests, whole = (
            rf.Pool(
                rf.evaluate(rf.segment(img, method).mask, label, fov=fov)
                for img, label, fov in some
            ).pooled
            for some in cases
        )
        row(name, *(f"{one.accuracy:.4f} / {one.f1:.3f}" for one in tests), f"{whole.accuracy:.4f}")


def trees():
    """Pooled F1, and the means of clDice by scikit-image's skeleton and of the number of pieces."""
    for name in SETS:
        pool, means = rf.Pool(), []
        for img, label, fov in (one.read() for one in load_dataset(name, split="test")):
            found, truth = rf.segment(img).mask, label & fov
            pieces = cv2.connectedComponents(found.view(np.uint8))[0] - 1
            found &= fov
            pool.add(rf.evaluate(found, truth, fov=fov))
            precision, recall = truth[skeletonize(found)].mean(), found[skeletonize(truth)].mean()
            means.append((2 * precision * recall / (precision + recall), pieces))
        cl_dice, pieces = np.mean(means, axis=0)
        row(name, f"{pool.pooled.f1:.4f}", f"{cl_dice:.4f}", f"{pieces:.1f}")


def padded(img, _):
    """In the colour of the photograph's own corner."""
    wider = cv2.copyMakeBorder(img, 37, 90, 201, 64, cv2.BORDER_CONSTANT, value=img[0, 0].tolist())
    return wider, lambda mask: mask[37:-90, 201:-64]


def recompressed(img, _):
    _, jpeg = cv2.imencode(".jpg", img[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB), np.asarray


# From a photograph and its field of view, to a changed one and the way back for its mask.
CHANGES = {
    "Mirrored": lambda img, _: (img[:, ::-1], np.fliplr),
    "Padded": padded,
    "White surround": lambda img, fov: (np.where(fov[..., None], img, np.uint8(255)), np.asarray),
    "JPEG quality 85": recompressed,
    "Green alone": lambda img, _: (img[..., 1], np.asarray),
    "Luma": lambda img, _: (cv2.cvtColor(img, cv2.COLOR_RGB2GRAY), np.asarray),
}


def stability():
    """Mean (lowest) Dice with the unchanged photograph's mask, and the largest change in area."""
    cells = {name: [] for name in CHANGES}
    for name in SETS:
        cases = [one.read() for one in load_dataset(name, split="test")[:10]]
        before = [rf.segment(img).mask for img, _, _ in cases]
        for change, apply in CHANGES.items():
            changed = (apply(img, fov) for img, _, fov in cases)
            pairs = [
                (undo(rf.segment(img).mask), mask)
                for (img, undo), mask in zip(changed, before, strict=True)
            ]
            dice = [rf.evaluate(*pair, fov=None).f1 for pair in pairs]
            area = max((after.sum() / mask.sum() - 1 for after, mask in pairs), key=abs)
            cells[change].append(f"{np.mean(dice):.3f} ({min(dice):.3f}), {area:+.1%}")
    for change, results in cells.items():
        row(change, *results)


def reduced(diameter):
    return lambda img, across: cv2.resize(
        img, None, fx=diameter / across, fy=diameter / across, interpolation=cv2.INTER_AREA
    )


def blurred(share):
    return lambda img, across: cv2.GaussianBlur(img, (0, 0), share * across)


# From a photograph and its field's diameter, to a poorer one.
LOSSES = {
    "Field of 1,024 pixels": reduced(1024),
    "Field of 640 pixels": reduced(640),
    "Blur, σ 0.1% of the field": blurred(0.001),
    "Blur, 0.2%": blurred(0.002),
    "Blur, 0.4%": blurred(0.004),
}


def density_and_width(img):
    """The mask's share of the field, and its area over its length, in diameters of the field."""
    found = rf.segment(img)
    area, length = found.mask.sum(), rf.skeletonize(found.mask).sum()
    return np.array([area / found.fov.mask.sum(), area / length / (2 * found.fov.radius)])


def drift():
    """The mean change in the mask's density and width, on HRF's training photographs."""
    changes = {name: [] for name in LOSSES}
    for sample in load_dataset("HRF", split="train"):
        img = rf.read_image(sample.image)
        before, across = density_and_width(img), 2 * rf.detect_fov(img).radius
        for name, lose in LOSSES.items():
            changes[name].append(density_and_width(lose(img, across)) / before - 1)
    for name, values in changes.items():
        row(name, *(f"{mean:+.1%}" for mean in np.mean(values, axis=0)))


if __name__ == "__main__":
    tables = methods, trees, stability, drift
    {table.__name__: table for table in tables}[sys.argv[1]]()
