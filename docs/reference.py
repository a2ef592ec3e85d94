"""Two Sphinx directives, which make the reference from the docstrings."""

from inspect import isclass
from pkgutil import resolve_name

from docutils.nodes import Node
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import cp_queens

PUBLIC_CLASSES = [each for each in (getattr(cp_queens, name) for name in cp_queens.__all__) if isclass(each)]


def entry(path: str, members: list[str], *options: str) -> list[str]:
    """The lines that tell autodoc to describe a name, with these members."""
    kind = "autoclass" if isclass(resolve_name(f"cp_queens.{path}")) else "autofunction"
    listed = [f"members: {', '.join(members)}", "undoc-members:"] if members else []
    signature = "()" if "." in path else ""  # users do not construct a result
    return [f".. {kind}:: cp_queens.{path}{signature}", *(f"   :{option}" for option in [*listed, *options]), ""]


def own_members(kind: type) -> list[str]:
    """The members of a class, without those that it shares with another public class or with a class of Python."""
    bases = [base for base in kind.__mro__[1:] if base in PUBLIC_CLASSES or not base.__module__.startswith("cp_queens")]
    names = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
    return sorted(name for name in names if not name.startswith("_") and not any(hasattr(b, name) for b in bases))


class Public(SphinxDirective):
    """Each line has a name. After a class come the members that users need."""

    has_content = True

    def run(self) -> list[Node]:
        lines, shown = [], self.env.temp_data.setdefault("shown members", {})
        for path, *members in map(str.split, self.content):
            shown[path] = members
            lines += entry(path, members)
        return self.parse_text_to_nodes("\n".join(lines))


class OtherMembers(SphinxDirective):
    """The members of the public classes that no `public` directive has shown."""

    def run(self) -> list[Node]:
        lines, shown = [], self.env.temp_data["shown members"]
        for kind in PUBLIC_CLASSES:
            if others := [name for name in own_members(kind) if name not in shown[kind.__name__]]:
                lines += entry(kind.__name__, others, "no-index:")
        return self.parse_text_to_nodes("\n".join(lines))


def setup(app: Sphinx) -> None:
    app.add_directive("public", Public)
    app.add_directive("other-members", OtherMembers)
