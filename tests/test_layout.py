"""A folder is a stage, and uses only itself and the stages before it."""

import ast
import pickle
import pkgutil
import re
from graphlib import TopologicalSorter
from pathlib import Path

import retina_filters as rf
from helpers.paths import ROOT
from retina_filters import datasets

PYTHON_STAGES = [
    *("_core", "base", "files", "photograph", "filters", "models", "segmentation"),
    *("vessels", "anatomy", "measurement", "eye", "datasets", "scoring", "cohort", "report"),
    *("training", "cli", "__main__"),
]
CPP_STAGES = [
    *("base", "simd", "pixels", "masks", "bank", "filters", "network", "fov", "vessels", "scoring"),
    "bindings",
]
PACKAGE = Path(rf.__file__).parent


def imports():
    """From each module's path to those that it imports, at its top or inside a function."""
    found = {}
    modules = {*PACKAGE.rglob("*.py"), *PACKAGE.glob("training/*.py")} - {PACKAGE / "__init__.py"}
    for path in modules:
        name = path.relative_to(PACKAGE).with_suffix("").as_posix().removesuffix("/__init__")
        found[name] = {
            node.module.partition(".")[2].replace(".", "/") or alias.name
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom) and node.module.startswith("retina_filters")
            for alias in node.names
        } - {"__version__", name}
    return found


def includes():
    return {
        path.relative_to(ROOT / "cpp").as_posix(): re.findall(
            r'#include "(.*)"', path.read_text("utf-8")
        )
        for path in (ROOT / "cpp").rglob("*.[ch]pp")
    }


def test_no_folder_uses_a_later_one():
    for uses, stages in ((imports(), PYTHON_STAGES), (includes(), CPP_STAGES)):
        rank = {
            name: stages.index(name.partition("/")[0]) for name in {*uses}.union(*uses.values())
        }
        assert len(rank) > 50
        assert [
            (user, used) for user in uses for used in uses[user] if rank[used] > rank[user]
        ] == []
        TopologicalSorter(uses).prepare()  # a cycle raises


def test_only_the_train_command_imports_training():
    users = {
        name
        for name, used in imports().items()
        if any(one.startswith("training") for one in used) and not name.startswith("training")
    }
    assert users == {"cli/train"}


def test_no_public_name_hides_a_module():
    for package in (rf, datasets):
        assert not {one.name for one in pkgutil.iter_modules(package.__path__)} & {*package.__all__}


def test_public_classes_pickle_by_their_public_names():
    for package in (rf, datasets):
        classes = [name for name in package.__all__ if isinstance(getattr(package, name), type)]
        assert classes
        for name in classes:
            assert f"c{package.__name__}\n{name}\n".encode() in pickle.dumps(
                getattr(package, name), 0
            )
