"""Awkward photographs made from real ones. Each takes and returns (RGB uint8, true mask)."""

import cv2
import numpy as np


def _pad(img, mask, margins, value):
    return np.pad(img, (*margins, (0, 0)), constant_values=value), np.pad(mask, margins)


def _resize(img, mask, width, height):
    size = (round(width), round(height))
    resized = cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_AREA)
    return cv2.resize(img, size, interpolation=cv2.INTER_AREA), resized > 127


def _surround(img, mask, level):
    return np.where(mask[..., None], img, np.uint8(level)), mask


def _scale(img, gain):
    return np.clip(np.rint(img * np.float32(gain)), 0, 255).astype(np.uint8)


def _shade(img, mask, gain_by_column):
    return np.where(mask[..., None], _scale(img, gain_by_column[:, None]), img), mask


def plain(img, mask):
    return img, mask


def grey(img, mask):
    return np.dstack([img[..., 1]] * 3), mask


def cut_top_and_bottom(img, mask):
    rows = slice(len(img) // 6, -len(img) // 6)
    return img[rows], mask[rows]


def cut_on_four_sides(img, mask):
    rows, columns = (np.flatnonzero(mask.any(axis)) for axis in (1, 0))
    margin = len(columns) // 10
    top = max(0, rows[0] + margin - (len(columns) - len(rows)) // 2)
    box = np.s_[top : rows[-1] + rows[0] - top, columns[margin] : columns[-margin]]
    return img[box], mask[box]


def cut_on_one_side(img, mask):
    return img[:, img.shape[1] // 3 :], mask[:, img.shape[1] // 3 :]


def letterboxed(img, mask):
    return _pad(*cut_top_and_bottom(img, mask), [(len(img) // 6,) * 2, (0, 0)], 0)


def tab(img, mask):
    row, size = len(img) // 3, len(img) // 30
    column = np.flatnonzero(mask[row])[-1]
    img = img.copy()
    img[row : row + size, column - size : column + size] = img[row, column - size]
    return img, mask


def notch(img, mask):
    row = len(img) // 3
    centre = (int(np.flatnonzero(mask[row])[-1]), row)
    bite = cv2.circle(np.zeros(mask.shape, np.uint8), centre, len(img) // 9, 1, -1)
    return _surround(img, mask & (bite == 0), 0)


def squashed(img, mask):
    return _resize(img, mask, 0.6 * img.shape[1], img.shape[0])


def flattened(img, mask):
    return _resize(img, mask, img.shape[1], 0.7 * img.shape[0])


def _rounded(img, mask, corner):
    y, x = np.indices(mask.shape) - np.mean(np.nonzero(mask), axis=1)[:, None, None]
    size = np.sqrt(mask.sum() / np.pi)
    past = [np.maximum(abs(d) - (half - corner) * size, 0) for d, half in ((y, 0.6), (x, 0.72))]
    return _surround(img, mask & (np.hypot(*past) <= corner * size), 0)


def rounded_rectangle(img, mask):
    return _rounded(img, mask, 0.15)


def very_rounded_rectangle(img, mask):
    return _rounded(img, mask, 0.4)


def white_surround(img, mask):
    return _surround(img, mask, 255)


def grey_surround(img, mask):
    return _surround(img, mask, 128)


def noisy_grey_surround(img, mask):
    noise = np.random.default_rng(0).normal(110, 3, img.shape).astype(np.uint8)
    return np.where(mask[..., None], img, noise), mask


def grey_panel(img, mask):
    return _pad(*_surround(img, mask, 70), [(len(img) // 10,) * 2] * 2, 0)


def white_page(img, mask):
    return _pad(img, mask, [(len(img) // 8,) * 2] * 2, 255)


def wide_frame(img, mask):
    return _pad(img, mask, [(len(img) // 4, len(img)), (len(img), len(img) // 3)], 0)


def text(img, mask):
    img, size = img.copy(), len(img) / 600
    for line, words in ((25, "ID 004711 OD"), (55, "45 deg"), (585, "2019-03-14")):
        at = (5, round(line * size))
        cv2.putText(img, words, at, cv2.FONT_HERSHEY_SIMPLEX, 0.8 * size, (255,) * 3, 2)
    return img, mask


def bright_bar(img, mask):
    img, mask = _pad(img, mask, [(0, 0), (0, len(img) // 6)], 0)
    img[:, -len(img) // 8 : -len(img) // 30] = 240
    return img, mask


def touching_bar(img, mask):
    img = img.copy()
    img[:, np.flatnonzero(mask.any(axis=0))[-1] + 1 :] = 255
    return img, mask


def soft_shadow(img, mask):
    across = np.linspace(0, 1, img.shape[1])
    return _shade(img, mask, np.interp(across, [0.4, 0.6], [0.08, 1]))


def hard_shadow(img, mask):
    return _shade(img, mask, np.where(np.arange(img.shape[1]) > img.shape[1] // 2, 0.15, 1))


def fading_to_black(img, mask):
    across = np.linspace(0, 1, img.shape[1])
    return _scale(img, np.interp(across, [0.3, 0.6], [0, 1])[:, None]), mask


def very_dark(img, mask):
    return _scale(img, 0.1), mask


def very_red(img, mask):
    return _scale(img, [1.2, 0.2, 0.05]), mask


def noisy(img, mask):
    return _scale(img + np.random.default_rng(0).normal(0, 8, img.shape), 1), mask


def compressed(img, mask):
    _, encoded = cv2.imencode(".jpg", img, [cv2.IMWRITE_JPEG_QUALITY, 30])
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR), mask


def upright(img, mask):
    return np.rot90(img), np.rot90(mask)


def thumbnail_224(img, mask):
    return _resize(img, mask, 224, 224)


def thumbnail_48(img, mask):
    return _resize(img, mask, 48, 48)


KINDS = {name: kind for name, kind in list(globals().items()) if name[0] != "_" and callable(kind)}


def iou(first, second):
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)
