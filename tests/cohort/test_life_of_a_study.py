"""Whatever happens to a study, it ends with a clean run's table and all of its user's files."""

import itertools
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import retina_filters as rf
from helpers.cohorts import (
    contents,
    erase_rows,
    eye,
    raise_version,
    table,
)
from retina_filters.cohort import folder, transaction
from retina_filters.cohort.content import sha256_of
from retina_filters.files.names import MASK, OUTPUT_SUFFIXES
from retina_filters.files.write import encode_image, write_atomically

NAMES = ("1.bmp", "2.bmp", "a/1.bmp", "a/3.bmp", "b/4.bmp")
names = st.sampled_from(NAMES)


class PowerCut(BaseException):
    """Nothing handles this, so the folder stays as it was at that moment."""


class Study(RuleBasedStateMachine):
    def __init__(self, photographs, base):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=base))
        self.inputs, self.out = self.root / "in", self.root / "out"
        self.unused, self.count = iter(photographs), itertools.count(1)
        self.patch = pytest.MonkeyPatch()
        self.edits = {}  # a mask's bytes, to its photograph's hash
        self.must_be_in_use = set()
        self.twins = set()
        for name in NAMES[:3]:
            self.add_or_replace(name)

    def hashes(self):
        return {name: sha256_of(str(self.inputs / name)) for name in NAMES if self.has(name)}

    def has(self, name):
        return (self.inputs / name).exists()

    def segment(self, given, out=None):
        return rf.run_cohort(
            given,
            out or self.out,
            method="kmeans",
            vessels_only=True,
            threads=1,
            report=lambda _: None,
        )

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

    @rule(name=names)
    def edit(self, name):
        path = self.out / (name + MASK)
        is_tidy = not any(
            (self.out / one).exists() for one in (transaction.GATHERING, transaction.PLACING)
        )
        entry = folder.ResultFolder(self.out, print).journal.entries.get(name) if is_tidy else None
        if entry and entry["stages"] and path.exists():
            self.edits.pop(path.read_bytes(), None)
            self.edits[erase_rows(path, 20 + 3 * next(self.count))] = entry["sha256"]
            if entry["sha256"] in self.hashes().values():
                self.must_be_in_use.add(entry["sha256"])

    @rule(name=names)
    def add_or_replace(self, name):
        self.delete(name, keep=0)
        write_atomically(self.inputs / name, next(self.unused))
        os.utime(self.inputs / name, (1e9, 1e9))

    @rule(name=names)
    def delete(self, name, keep=2):
        if self.has(name) and len(self.hashes()) > keep:
            self.must_be_in_use.discard(self.hashes()[name])
            (self.inputs / name).unlink()

    @rule(first=names, second=names)
    def rename_or_swap(self, first, second):
        for old, new in ((first, "between"), (second, first), ("between", second)):
            if self.has(old):
                (self.inputs / new).parent.mkdir(exist_ok=True)
                (self.inputs / old).rename(self.inputs / new)

    @rule(original=names, copy=names)
    def copy(self, original, copy):
        if self.has(original) and not self.has(copy):
            self.twins.add(self.hashes()[original])
            write_atomically(self.inputs / copy, (self.inputs / original).read_bytes())

    @rule(carry=st.sampled_from([shutil.move, shutil.copytree]))
    def carry_the_cohort(self, carry):
        self.run()
        self.inputs = Path(carry(self.inputs, self.root / f"in {next(self.count)}"))
        self.interrupt(8, PowerCut)
        self.run()

    @rule(stage=st.sampled_from(["fov", "segmentation", "mask", "measurements"]))
    def upgrade(self, stage):
        raise_version(self.patch, stage)

    def teardown(self):
        try:
            self.run()
            self.check()
        finally:
            self.patch.undo()
            shutil.rmtree(self.root)

    def check(self):
        rows = {name: row for name, row in table(self.out).items() if row["status"] != "missing"}
        files, clean = contents(self.out), self.root / "clean"
        assert set(self.edits) <= set(files.values())
        self.segment(self.inputs, clean)
        edited = set()
        for name, sha256 in self.hashes().items():
            if (mask := files[name + MASK]) in self.edits:
                assert self.edits[mask] == sha256
                (clean / (name + MASK)).write_bytes(mask)
                edited.add(sha256)
        assert self.must_be_in_use - self.twins <= edited
        self.segment(self.inputs, clean)
        assert rows == table(clean)
        pictures = {
            name: data for name, data in contents(clean).items() if name.endswith(OUTPUT_SUFFIXES)
        }
        assert pictures.items() <= files.items()


def test_a_study_ends_with_a_clean_table(photo, tmp_path, ran):
    steps = 25
    photographs = [encode_image(eye(photo, index, 200), ".bmp") for index in range(steps + 3)]
    examples = int(os.environ.get("RETINA_FILTERS_STUDIES", "40"))
    run_state_machine_as_test(
        lambda: Study(photographs, tmp_path),
        settings=settings(
            max_examples=examples, stateful_step_count=steps, phases=[Phase.generate]
        ),
    )
