"""Data flows one way: a module imports only from its own stage and earlier ones."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import retina_filters as rf

STAGES = [
    "_core checks runtime image files model_file runner",
    "resample threshold opening skeleton overlay fingerprint",
    "fov",
    "quality",
    "bank dolph_chebyshev matched clahe frangi enhance line_detector",
    "classical network model_loading methods segment",
    "scoring measure datasets",
    "study cohort training",
    "cli __main__",
]
STAGE_OF = {name: index for index, names in enumerate(STAGES) for name in names.split()}
ROOT = Path(rf.__file__).parent


def imports():
    """From each module's dotted name to those that it imports, at its top or inside a function."""
    found = {}
    for path in {*ROOT.rglob("*.py"), *ROOT.glob("training/*.py")} - {ROOT / "__init__.py"}:
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        found[name] = {
            node.module.partition(".")[2] or alias.name
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom) and node.module.startswith("retina_filters")
            for alias in node.names
        } - {"__version__", name}
    return found


def test_no_module_imports_a_later_stage():
    def stage(module):
        return STAGE_OF[module.partition(".")[0]]

    graph = imports()
    assert [(a, b) for a in graph for b in graph[a] if stage(b) > stage(a)] == []
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)  # a cycle raises


def test_only_the_train_command_imports_training():
    users = {
        name
        for name, used in imports().items()
        if any(one.startswith("training") for one in used) and not name.startswith("training")
    }
    assert users == {"cli.train"}
