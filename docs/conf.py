"""The settings of the manual's site, which `make docs` builds with Sphinx."""

project = html_title = "cp_queens"
extensions = ["myst_parser", "sphinx.ext.autodoc"]
html_theme = "furo"
html_show_copyright = html_show_sourcelink = False
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
