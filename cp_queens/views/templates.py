"""Whole HTML pages come from templates, which escape every text that they are given."""


def render(template: str, **values: object) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    return pages.get_template(template).render(values)
