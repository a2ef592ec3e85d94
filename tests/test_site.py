"""The built site has every public name, and no broken link or picture."""

import inspect
from html.parser import HTMLParser
from typing import get_args
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

import cp_queens

pytestmark = pytest.mark.slow
PUBLIC = {name: getattr(cp_queens, name) for name in cp_queens.__all__ if name != "__version__"}


class Page(HTMLParser):
    """The anchors and links of a page, and each entry of the reference with its text, under (class, name)."""

    def __init__(self, path):
        super().__init__()
        self.anchors, self.links, self.entries = set(), [], {}
        self.open, self.reads_name, self.reads_text = [], False, False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.anchors.add(attributes.get("id"))
        self.links += filter(None, map(attributes.get, ["href", "src"]))
        self.reads_name |= "descname" in attributes.get("class", "")
        self.reads_text = tag == "dd" or (self.reads_text and tag != "dt")
        if tag == "dl":
            self.open.append(None)

    def handle_endtag(self, tag):
        if tag == "dl":
            self.open.pop()
            self.reads_text = False

    def handle_data(self, text):
        if self.reads_name:
            self.open[-1], self.reads_name = text, False
            self.entries.setdefault(tuple(self.open), "")
        elif self.reads_text and tuple(self.open) in self.entries:
            self.entries[tuple(self.open)] += text.strip()


@pytest.fixture(scope="module")
def entries(site):
    return Page(site / "reference.html").entries


def test_every_public_name_is_described(entries):
    assert [name for name in PUBLIC if not entries.get((name,))] == []


def test_every_member_of_a_public_class_is_listed_there_or_at_its_base(entries):
    def is_listed(kind, member):
        return any(
            (base.__name__, member) in entries if base.__module__.startswith("cp_queens") else hasattr(base, member)
            for base in kind.__mro__
        )

    classes = filter(inspect.isclass, PUBLIC.values())
    members = [(kind, member) for kind in classes for member in dir(kind) if not member.startswith("_")]
    assert len(members) > 500 and [each for each in members if not is_listed(*each)] == []


def test_every_result_is_described(entries):
    returned = [inspect.signature(each).return_annotation for each in PUBLIC.values() if inspect.isfunction(each)]
    kinds = [kind for each in returned for kind in get_args(each) or [each] if kind.__module__.startswith("cp_queens")]
    described = [kind for kind in kinds if any(entries.get((k.__name__,)) for k in [kind, *kind.__subclasses__()])]
    assert len(kinds) > 20 and described == kinds


def test_every_member_that_users_need_has_words(site, tmp_path):
    for_users = (site / "reference.html").read_text(encoding="utf-8").split('id="other-members"')[0]
    (tmp_path / "part.html").write_text(for_users, encoding="utf-8")
    entries = Page(tmp_path / "part.html").entries
    assert ("Model", "int_vars") in entries and [name for name, text in entries.items() if not text] == []


def test_every_link_leads_to_a_file_and_to_a_place_in_it(site):
    pages = {path: Page(path) for path in site.glob("*.html")}
    links = [(path, urlsplit(link)) for path, page in pages.items() for link in page.links]
    local = [
        (site / unquote(to.path) if to.path else path, unquote(to.fragment)) for path, to in links if not to.scheme
    ]
    assert len(local) > 1000 and [path for path, _ in local if not path.is_file()] == []
    assert [(path.name, place) for path, place in local if place and place not in pages[path].anchors] == []


def test_every_picture_opens(site):
    pictures = list((site / "_images").iterdir())
    assert pictures
    for path in pictures:
        assert len(ElementTree.parse(path).getroot() if path.suffix == ".svg" else imread(path)), path.name
