"""The manual's examples run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import retina_filters as rf
from helpers.paths import ROOT
from retina_filters.files.write import write_image

PAGES = {
    page.name: examples
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if page.name != "tutorial.md"
    and (
        examples := re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    )
}


@pytest.mark.parametrize("page", PAGES)
def test_examples(page, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    label = rf.segment(photo).mask  # model-labelled
    for name in ("eye.jpg", "mine/images/1.png", "mine/images/2.png"):
        write_image(Path(name), photo)
    for name in ("label.png", "mine/labels/1.png", "mine/labels/2.png"):
        write_image(Path(name), label)
    names, missing = {"__name__": "__main__"}, []
    for example in PAGES[page]:
        try:
            exec(example, names)
        except ModuleNotFoundError as error:
            if error.name not in ("torch", "tensorflow"):
                raise
            missing.append(error.name)
        else:
            assert names["rf"] is rf
    if missing:
        pytest.skip(f"the examples that need {' and '.join(missing)} did not run")


def test_the_tutorial_runs_in_order(photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for shift, name in enumerate(("01_h", "02_h", "01_dr", "02_dr")):
        write_image(Path(f"HRF/images/{name}.jpg"), photo[shift:])
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, {})
        else:
            subprocess.run(
                [sys.executable, "-m", "retina_filters", *shlex.split(code)[1:]], check=True
            )
    assert "diabetic" in Path("results/report.html").read_text(encoding="utf-8")


def test_the_citation_names_this_release():
    assert f"\nversion: {rf.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
