"""Whole HTML pages come from templates, which escape every text that they are given."""

from typing import Any


def render(template: str, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    return pages.get_template(template).render(values)
