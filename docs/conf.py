"""The manual, the companion and the API reference as one site: `sphinx-build -W -c docs . build/site`."""

import re
import shutil
from pathlib import Path

project = html_title = "ttref"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "docs", "docs/*", "papers", "papers/*.md"]
myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
html_theme = "furo"
html_show_copyright = False


def _add_contents(app, name, source):
    """The pages that a README lists become its table of contents, so each list is kept once."""
    if Path(name).name == "README":
        pages = re.findall(r"\]\(([\w/]+)\.(?:md|rst)\)", source[0].partition("\n|")[2])
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", *dict.fromkeys(pages), "```"])


def _add_front_page(app, error):
    if error is None:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", _add_contents)
    app.connect("build-finished", _add_front_page)
