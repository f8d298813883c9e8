"""Each public name is documented, and its examples run."""

import doctest
import inspect
import re

import pytest

import retina_filters as rf

PUBLIC = {name: getattr(one, name) for one in (rf, rf.datasets) for name in one.__all__}
FUNCTIONS = [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])]


def sections(name):
    parts = re.split(r"\n\n(\w+)\n-+\n", inspect.getdoc(PUBLIC[name]))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_its_sections(name):
    found = sections(name)
    entries = re.findall(r"^\w[\w, ]*", found.get("Parameters", ""), re.MULTILINE)
    described = " ".join(entries).replace(",", " ").split()
    assert sorted(described) == sorted(inspect.signature(PUBLIC[name]).parameters)
    assert "Returns" in found
    assert "Examples" in found


@pytest.mark.parametrize("name", [name for name in PUBLIC if "Examples" in sections(name)])
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, None)
    outcome = doctest.DocTestRunner(verbose=False).run(examples)
    assert outcome.attempted > 0
    assert outcome.failed == 0
