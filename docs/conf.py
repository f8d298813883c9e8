"""Sphinx's settings. The source folder is the checkout, so links read the same there and here."""

import retina_filters as rf

project = "retina_filters"
release = rf.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "matplotlib.sphinxext.plot_directive",
]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md"]
exclude_patterns = [".*", "build", "demo"]
myst_heading_anchors = 3

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give shapes and ranges, which types cannot
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]  # the default garbles "a, b : type"
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

plot_basedir = "."  # from this file
plot_include_source = True
plot_formats = ["png"]
plot_html_show_formats = False
plot_html_show_source_link = False
plot_rcparams = {"savefig.bbox": "tight"}
plot_apply_rcparams = True

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_copy_source = False

SIDEBAR = {
    "Start": ["tutorial", "gallery"],
    "Studies": [
        "commands",
        "cohorts",
        "corrections",
        "result-folder",
        "columns",
        "files",
        "quality",
    ],
    "Python": ["api", "reference", "data-loaders"],
    "Methods": ["methods", "measurements", "anatomy", "evaluation", "data-sets", "training"],
    "Evidence": ["model-card", "accuracy", "performance"],
    "Project": ["../CONTRIBUTING", "development", "../CHANGELOG", "../CREDITS"],
}


def add_sidebar(app, page, source):
    """Here, since the README would show Sphinx's markup wherever else it is read."""
    if page == root_doc:
        for caption, names in SIDEBAR.items():
            entries = "\n".join(f"docs/{name}" for name in names)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n"


def setup(app):
    app.connect("source-read", add_sidebar)
