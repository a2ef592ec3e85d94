"""A predicate whose data changes later keeps its first meaning, or is refused. Correct code is never refused."""

import pickle
import sys
from types import ModuleType

import cloudpickle
import pytest

from cp_queens import Model, ModelError, Predicate, solutions

START = """
import argparse, collections, dataclasses, enum, functools, heapq, logging, threading, types
import numpy as np, pandas as pd
class Rules:
    banned = ()
    def allows(self, v): return v not in self.banned
    def __contains__(self, v): return v in self.banned
    @property
    def lowest(self): return self.banned[0]
def allowed(rules, v): return v not in rules.banned
cfg = Rules()
cfg.banned = []
"""


@pytest.fixture
def run(monkeypatch):
    """Runs a script, in which `add(function)` adds a predicate on x in 0..3. `settings` is a module of the user's."""
    monkeypatch.setitem(sys.modules, "settings", settings := ModuleType("settings"))

    def call(script):
        model = Model()
        x = model.int_var("x", range(4))
        names = {"__name__": "script", "settings": settings, "model": model, "values": values}
        exec(START + script, names | {"add": lambda function: model.add(Predicate(function, [x]))})
        return model

    return call


def values(model):
    return [each["x"] for each in solutions(model, solver="backtrack")]


@pytest.mark.parametrize(
    ("before", "change", "function"),
    [
        ("", "cfg.banned = [k]", "lambda v: v not in cfg.banned"),
        ("", "cfg.banned[:] = [k]", "lambda v: v not in cfg.banned"),
        ("", "cfg.banned = [k]", "lambda v, cfg=cfg: v not in cfg.banned"),
        ("", "cfg.banned = [k]", "lambda v, *, cfg=cfg: v not in cfg.banned"),
        ("", "cfg.banned = [k]", "cfg.allows"),
        ("", "cfg.banned = [k]", "lambda v: cfg.allows(v)"),
        ("", "cfg.banned = [k]", "functools.partial(allowed, cfg)"),
        ("", "cfg.k = k", "lambda v: all(w != cfg.k for w in [v])"),
        ("", "Rules.k = k", "lambda v: v != Rules.k"),
        ("", "Rules.k = k", "lambda v: v != cfg.k"),
        ("", "settings.K = k", "lambda v: v != settings.K"),
        ("exec('def ok(v): return v != K', vars(settings))", "settings.K = k", "lambda v: settings.ok(v)"),
        ("cfg.inner = argparse.Namespace()", "cfg.inner.by_day = {0: [k]}", "lambda v: v not in cfg.inner.by_day[0]"),
        ("o = dataclasses.make_dataclass('O', ['k'], slots=True)(0)", "o.k = k", "lambda v: v != o.k"),
        ("o = collections.namedtuple('O', 'banned')([])", "o.banned[:] = [k]", "lambda v: v not in o.banned"),
        ("class R:\n def __call__(self, v): return v != self.k\nr = R()", "r.k = k", "r"),
        ("def rule(v): return v != rule.k", "rule.k = k", "rule"),
        ("b = []", "b[:] = [k]", "functools.partial(lambda b, v: v not in b, b)"),
        ("b = []", "b[:] = [k]", "functools.partial(lambda v, b: v not in b, b=b)"),
        ("b = {}", "b.update({v: v != k for v in range(4)})", "b.get"),
        ("b = collections.deque(maxlen=1)", "b.append(k)", "lambda v: v not in b"),
        ("b = pd.DataFrame({'k': [0]})", "b.loc[0, 'k'] = k", "lambda v: v != b.k[0]"),
        ("b = [np.zeros(2)]", "b[0][1] = k", "lambda v: v != b[0][1]"),
        ("", "cfg.banned.append(k)", "lambda v, i=k: v != cfg.banned[i]"),
    ],
)
def test_a_predicate_keeps_its_first_meaning(run, before, change, function):
    model = run(f"{before}\nfor k in range(3):\n    {change}\n    add({function})")
    assert values(model) == values(pickle.loads(cloudpickle.dumps(model))) == [3]


WHOLE_OBJECTS = [
    "lambda v: allowed(cfg, v)",
    "lambda v: v not in cfg",
    "lambda v: v != cfg.lowest",
    "lambda v: v not in getattr(cfg, 'banned')",
    "lambda v, every=[cfg]: all(each.allows(v) for each in every)",
    "lambda v, every={'a': lambda v: v not in cfg.banned}: every['a'](v)",
    "functools.cache(lambda v: v not in cfg.banned)",
]


@pytest.mark.parametrize("function", WHOLE_OBJECTS)
def test_a_change_to_an_object_that_is_used_whole_is_refused(run, function):
    assert values(run(f"cfg.banned = [1]\nadd({function})\ncfg.unread = 5")) == [0, 2, 3]
    with pytest.raises(ModelError, match="reads banned, which changes"):
        values(run(f"for k in range(3):\n    cfg.banned = [k]\n    add({function})"))
    with pytest.raises(ModelError, match="reads banned, which changes"):
        values(run(f"cfg.banned = [1]\nadd({function})\nvalues(model)\ncfg.banned[0] = 2"))


@pytest.mark.parametrize(
    "script",
    [
        "odd = {cfg: 1}\ncfg.k = 2\nadd(lambda v: v % cfg.k == odd[cfg])",
        "every = [Rules(), cfg]\ncfg.k = 2\nadd(lambda v: every[v % cfg.k] is cfg)",
        "Rules.k = 2\nadd(lambda v: type(cfg) is Rules and v % Rules.k)",
        "Kind = enum.Enum('Kind', 'EVEN ODD')\nadd(lambda v: Kind(v % 2 + 1) is Kind.ODD)",
        "cfg.memo = {}\nadd(lambda v: cfg.memo.setdefault(v, v % 2))\nvalues(model)\nassert cfg.memo",
        "def f(c, v):\n m = c.memo\n m[v] = v % 2\n return m[v]\ncfg.memo = {}\nadd(lambda v: f(cfg, v))",
        "def f(v):\n cfg.calls += 1\n return v % 2\ncfg.calls = 0\nadd(f)\nvalues(model)\nassert cfg.calls",
        "def put(c, v): c.last = v\ncfg.last = 0\nadd(lambda v: put(cfg, v) or cfg.last % 2)",
        "calls = 0\ndef make():\n for k in (0, 2):\n  def f(v):\n   global calls\n   calls += 1\n   return v != k\n"
        "  add(f)\nmake()\nvalues(model)\nassert calls",
        "class R:\n @functools.cached_property\n def odd(self): return {1, 3}\nr = R()\nadd(lambda v: v in r.odd)",
        "class R(Rules):\n def allows(self, v): return super().allows(v)\nr = R()\nr.banned = [0, 2]\nadd(r.allows)",
        "cfg.lock, cfg.log = threading.Lock(), logging.getLogger('rules')\n"
        "def f(v):\n with cfg.lock:\n  cfg.log.debug('%s', v)\n  return v % 2\nadd(f)",
        "cfg.banned, cfg.model = [0, 2], model\nadd(lambda v: allowed(cfg, v))\ncfg.model.add(model['x'] >= 0)",
        "cfg.w = np.array([np.nan, 1.0])\nadd(lambda v: allowed(cfg, v) and cfg.w[v % 2] == 1)",
        "cfg.w = [model['x'], float('nan')]\nadd(lambda v: allowed(cfg, v) and v % len(cfg.w))",
        "add(lambda v: v % cfg.later)\ncfg.later = 2",
        "cfg.me = cfg\ncfg.k = 2\nadd(lambda v: v % cfg.me.me.k)",
    ],
)
def test_correct_code_is_not_refused(run, script):
    model = run(script)
    assert values(model) == values(model) == [1, 3]


CLASS = """
from cp_queens import Constraint
class Rule(Constraint):
    def __init__(self, data):
        {}
        self.data = data
    def holds(self, values):
        v = values[0]
        return {}
"""


@pytest.mark.parametrize("start", ["self.terms = [model['x']]", "super().__init__([model['x']])"])
def test_a_class_keeps_the_containers_in_its_attributes(run, start):
    script = "b = []\nfor k in range(3):\n    b[:] = [k]\n    model.add(Rule(b))"
    assert values(run(CLASS.format(start, "v not in self.data") + script)) == [3]


@pytest.mark.parametrize("rule", ["v != k", "v != settings.k", "v != self.data.k", "self.data.allows(v)"])
def test_a_change_to_anything_else_that_a_class_reads_is_refused(run, rule):
    definition = CLASS.format("self.terms = [model['x']]", rule)
    loop = "for k in {}:\n    cfg.k = settings.k = k\n    cfg.banned = [k]\n    model.add(Rule(cfg))"
    assert values(run(definition + loop.format([1]))) == [0, 2, 3]
    with pytest.raises(ModelError, match=r"Rule reads (k|banned), which has changed"):
        values(run(definition + loop.format([0, 1])))


@pytest.mark.parametrize("rule", ["seen.append(v) or v % 2", "self.data.append(v) or v % 2"])
def test_a_class_still_changes_its_callers_data(run, rule):
    script = "seen = []\nmodel.add(Rule(seen))\nvalues(model)\nassert seen"
    assert values(run(CLASS.format("self.terms = [model['x']]", rule) + script)) == [1, 3]
