"""Whatever happens to a study, it ends with a clean run's table and all of its user's work."""

import functools
import io
import itertools
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from PIL import Image

import retina_filters as rf
from helpers.cohorts import (
    BLACK,
    BLUE,
    RED,
    WHITE,
    contents,
    eye,
    paint,
    picture,
    raise_version,
    table,
    where,
)
from retina_filters.cohort import folder
from retina_filters.files import transaction
from retina_filters.files.content import pixel_digest
from retina_filters.files.names import CLASSES, DISC, MASK, OVERLAY
from retina_filters.files.write import encode_image, write_atomically

SIDE = 240
NAMES = ("1.bmp", "2.bmp", "a/1.bmp", "a/3.bmp")
names = st.sampled_from(NAMES)
LAYERS = (MASK, CLASSES, DISC)


class PowerCut(BaseException):
    """Nothing handles this, so the folder stays as it was at that moment."""


@dataclass
class Work:
    """What the user painted for one photograph, and the files that they saved."""

    strokes: list = field(default_factory=list)  # (suffix, pixels, colour)
    saved: dict = field(default_factory=dict)  # by suffix, the last


@functools.lru_cache(256)
def pixels_in(data):
    return pixel_digest(np.asarray(Image.open(io.BytesIO(data))))


class Study(RuleBasedStateMachine):
    def __init__(self, photographs, base):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=base))
        self.inputs, self.out = self.root / "in", self.root / "out"
        self.unused, self.count = iter(photographs), itertools.count(1)
        self.patch = pytest.MonkeyPatch()
        self.work = {}  # by the hash of a photograph's pixels
        self.twins, self.removed = set(), []
        for name in NAMES[:2]:
            self.add_or_replace(name)

    def hashes(self):
        present = filter(self.has, NAMES)
        return {name: pixels_in((self.inputs / name).read_bytes()) for name in present}

    def has(self, name):
        return (self.inputs / name).exists()

    def segment(self, given, out=None):
        return rf.run_cohort(given, out or self.out, threads=1, report=lambda _: None)

    @initialize()
    def start(self):
        self.run()

    @rule()
    def run(self):
        self.segment(self.inputs)

    @rule(name=names)
    def run_on_one(self, name):
        # After a move, one new photograph could as well be another study's.
        if self.has(name) and self.inputs.name == "in":
            self.segment(self.inputs / name)

    @rule(step=st.integers(0, 24), error=st.sampled_from([PowerCut, KeyboardInterrupt]))
    def interrupt(self, step, error):
        def failing(call):
            def wrapped(*arguments):
                now = next(steps)
                if now == step or (now > step and error is PowerCut):
                    raise error
                return call(*arguments)

            return wrapped

        steps = itertools.count()
        with pytest.MonkeyPatch.context() as patch, suppress(error):
            patch.setattr(Path, "rename", failing(Path.rename))
            patch.setattr(Path, "replace", failing(Path.replace))
            patch.setattr(folder, "append_line", failing(folder.append_line))
            self.run()

    @rule(
        name=names,
        strokes=st.lists(
            st.sampled_from(
                [
                    (MASK, BLACK),
                    (MASK, WHITE),
                    (CLASSES, BLACK),
                    (CLASSES, RED),
                    (CLASSES, BLUE),
                    (DISC, WHITE),
                ]
            ),
            min_size=1,
            max_size=3,
        ),
    )
    def edit(self, name, strokes):
        """Each stroke has rows of its own, so that none contradicts another."""
        unfinished = (transaction.GATHERING, transaction.PLACING)
        if any((self.out / one).exists() for one in unfinished) or any(self.out.rglob(".*partial")):
            return
        entry = folder.ResultFolder(self.out, print).journal.entries.get(name)
        if not (entry and all((self.out / (name + suffix)).exists() for suffix in LAYERS)):
            return
        work = self.work.setdefault(entry["pixels"], Work())
        for suffix, colour in strokes:
            path, pixels = self.out / (name + suffix), np.zeros((SIDE, SIDE), bool)
            if suffix == DISC:
                pixels = np.roll(where(path, WHITE), 1, axis=1)
            else:
                top = 50 + 2 * len(work.strokes)
                pixels[top : top + 2, 90:150] = True
                # Painting a vessel that is there already, or erasing the ground, says nothing.
                is_marked = picture(path).any(axis=2)
                pixels &= is_marked if colour == BLACK else ~where(path, colour)
            if pixels.any():
                work.saved[suffix] = paint(path, pixels, colour)
                work.strokes.append((suffix, pixels, colour))

    @rule(name=names)
    def add_or_replace(self, name):
        self.delete(name, keep=0)
        write_atomically(self.inputs / name, next(self.unused))
        os.utime(self.inputs / name, (1e9, 1e9))

    @rule(name=names)
    def delete(self, name, keep=2):
        if self.has(name) and len(self.hashes()) > keep:
            self.removed.append((self.inputs / name).read_bytes())
            (self.inputs / name).unlink()

    @rule(name=names)
    def put_one_back(self, name):
        if self.removed and not self.has(name):
            self.add_copy(self.removed.pop(), name)

    @rule(name=names)
    def export_without_loss(self, name):
        if self.has(name):
            path = self.inputs / name
            Image.fromarray(picture(path)).save(path, "PNG", dpi=(next(self.count),) * 2)

    @rule(name=names)
    def meet_it_half_copied(self, name):
        if self.has(name):
            data = (self.inputs / name).read_bytes()
            (self.inputs / name).write_bytes(data[:1000])
            self.run()
            (self.inputs / name).write_bytes(data)

    @rule(first=names, second=names)
    def rename_or_swap(self, first, second):
        for old, new in ((first, "between"), (second, first), ("between", second)):
            if self.has(old):
                (self.inputs / new).parent.mkdir(exist_ok=True)
                (self.inputs / old).rename(self.inputs / new)

    @rule(original=names, copy=names)
    def copy(self, original, copy):
        if self.has(original) and not self.has(copy):
            self.add_copy((self.inputs / original).read_bytes(), copy)

    def add_copy(self, data, name):
        if pixels_in(data) in self.hashes().values():
            self.twins.add(pixels_in(data))
        write_atomically(self.inputs / name, data)

    @rule(carry=st.sampled_from([shutil.move, shutil.copytree]))
    def carry_the_cohort(self, carry):
        self.run()
        self.inputs = Path(carry(self.inputs, self.root / f"in {next(self.count)}"))
        self.interrupt(8, PowerCut)
        self.run()

    @rule()
    def upgrade(self):
        raise_version(self.patch)

    def teardown(self):
        try:
            self.run()
            self.check()
        finally:
            self.patch.undo()
            shutil.rmtree(self.root)

    def check(self):
        files, clean = contents(self.out), self.root / "clean"
        for pixels, work in self.work.items():
            assert pixels in self.twins or set(work.saved.values()) <= set(files.values())
        self.segment(self.inputs, clean)
        for name, pixels in self.hashes().items():
            stem = self.out / name
            assert np.array_equal(
                where(f"{stem}{MASK}", WHITE), picture(f"{stem}{CLASSES}").any(axis=2)
            )
            if pixels not in self.twins:
                self.check_strokes(stem, self.work.get(pixels, Work()).strokes, clean / name)
            for suffix in LAYERS if pixels in self.work else ():
                shutil.copy(f"{stem}{suffix}", clean / (name + suffix))
        self.segment(self.inputs, clean)
        rows = {name: row for name, row in table(self.out).items() if row["status"] != "missing"}
        assert rows == table(clean)
        for name, suffix in itertools.product(rows, (*LAYERS, OVERLAY)):
            assert np.array_equal(
                picture(self.out / (name + suffix)), picture(clean / (name + suffix))
            )

    def check_strokes(self, stem, strokes, untouched):
        """Every stroke is in use, and has changed nothing beside it."""
        expected = {suffix: where(f"{untouched}{suffix}", WHITE) for suffix in (MASK, DISC)}
        for suffix, pixels, colour in strokes:
            expected[DISC if suffix == DISC else MASK][pixels] = colour != BLACK
            if colour in (RED, BLUE):
                assert where(f"{stem}{CLASSES}", colour)[pixels].all()
        for suffix, marks in expected.items():
            assert np.array_equal(where(f"{stem}{suffix}", WHITE), marks)


def test_a_study_ends_with_a_clean_table(photo, tmp_path, ran):
    steps = 20
    photographs = [encode_image(eye(photo, index, SIDE), ".bmp") for index in range(steps + 3)]
    examples = int(os.environ.get("RETINA_FILTERS_STUDIES", "25"))
    run_state_machine_as_test(
        lambda: Study(photographs, tmp_path),
        settings=settings(
            max_examples=examples, stateful_step_count=steps, phases=[Phase.generate]
        ),
    )
