"""Random models with named constraints. The judge is MiniZinc with Gecode, on the text with some lines deleted.

CP_QUEENS_MINIZINC_MODELS sets the number of models.
"""

import os
import random
import re
import shutil
import subprocess
from itertools import combinations

import pytest

from cp_queens import count, explain, load_model, repair, what_if

pytestmark = [
    pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed"),
    pytest.mark.filterwarnings("ignore:.*(inconsistency|undefined result)"),
]

# N is a number, V a variable, T either of them or a term, R a relation, and C a simple constraint.
TERMS = ["V", "V", "N", "V + V", "V - N", "N * V", "V div V", "V mod V", "x[V]", "abs(V - V)", "max(V, V)", "V * V"]
SIMPLE = ["V R N", "V R N", "V R V", "T R T", "V + V R N", "V in {N, N}"]
COMPOUND = [
    *("C /\\ C", "C \\/ C", "C -> C", "C <-> C", "not (C)", "if C then C else C endif", "forall(i in 1..3)(x[i] R N)"),
    *("let {var 0..3: z} in z R V /\\ z + V R N", "let {var 1..2: z = V; constraint z R V} in C", "N R N"),
    *("alldifferent([V, V, T])", "increasing([V, V, V])", "table([V, V], [| N, N | N, N | N, N |])", "subcircuit(x)"),
    *("circuit(x)", "disjunctive([V, V], [2, V])", "count(x, N) R V", "lex_less([V, V], [V, V])", "sum(x) R N"),
]
EXTRAS = {
    "": [],
    "var int: total = x[1] + y;": ["total R N", "total R V"],
    "var set of 1..2: s;": ["V in s", "not (N in s)", "card(s) R V", "s subset {N, N}"],
    "var opt 0..2: o;": ["absent(o)", "occurs(o)", "o R V"],
    "var bool: b;": ["b", "not b", "b <-> C"],
}
GOALS = ["satisfy", "satisfy", "minimize y", "maximize x[1] + x[2]"]
GLOBALS = ["alldifferent", "increasing", "table", "subcircuit", "circuit", "disjunctive", "count", "lex_less"]
OPTIONAL_OUTPUT = 'var int: value = if occurs(o) then deopt(o) else -1 endif; output [show(x ++ [y, value]), "\\n"];'
"""After `constraint occurs(o)`, MiniZinc 2.6 prints values for `o` that its constraints forbid."""


class RandomModel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.extra, self.goal = self.random.choice(list(EXTRAS)), self.random.choice(GOALS)
        self.written = []
        names = ["a", "b", "c", "d", 'night; 50% \\"off\\"'][: self.random.randint(2, 5)]
        names += self.random.choices([None, *names], [4, *(1 for _ in names)], k=self.random.randint(0, 2))
        self.random.shuffle(names)
        self.lines = [(name and name.replace("\\", ""), self.line(name)) for name in names]
        self.names = sorted({name for name, _ in self.lines if name})

    def line(self, name):
        """Some lines repeat an earlier constraint, which MiniZinc then writes once."""
        body = self.filled(self.random.choice(self.random.choice([SIMPLE, COMPOUND, EXTRAS[self.extra] or SIMPLE])))
        if self.written and self.random.random() < 0.25:
            body = f"({self.random.choice(self.written)}) /\\ ({body})"
        self.written.append(body)
        if name is None:
            return f"constraint {body};"
        forms = [f'constraint :: "{name}" {body};', f'constraint ({body}) :: "{name}";']
        forms += [f'constraint forall(k in 1..2)(({body}) :: "{name}"); % constraint :: "a" false;']
        return self.random.choices(forms, [4, 1, 1])[0]

    def filled(self, template):
        choices = {"N": "01234", "V": ["x[1]", "x[2]", "x[3]", "y"], "R": ["<", "<=", "=", "!=", ">=", ">"]}
        choices |= {"T": TERMS, "C": SIMPLE}
        return re.sub("[NVRTC]", lambda slot: self.filled(self.random.choice(choices[slot[0]])), template)

    def text(self, deleted=(), goal="satisfy"):
        lines = [line for name, line in self.lines if name not in deleted]
        includes = [f'include "{name}.mzn";' for name in GLOBALS if re.search(rf"\b{name}\(", "".join(lines))]
        return "\n".join([*includes, "array[1..3] of var 0..3: x; var 0..2: y;", self.extra, *lines, f"solve {goal};"])


@pytest.mark.parametrize("seed", range(int(os.environ.get("CP_QUEENS_MINIZINC_MODELS", 3))))
def test_dropping_a_group_is_deleting_its_lines(tmp_path, monkeypatch, seed):
    written = RandomModel(seed)
    names = set(written.names)

    def gecode_count(deleted, *options):
        """Gecode cannot read all the names that MiniZinc passes on, so it gets none."""
        text = re.sub(r':: "(\\.|[^"])*"', "", written.text(deleted))
        (path := tmp_path / "deleted.mzn").write_text(text + OPTIONAL_OUTPUT if "opt" in written.extra else text)
        command = ["minizinc", "--solver", "gecode", "-G", "std", "--no-half-reifications", *options, path]
        listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return len(set(listed.split("----------\n")[:-1]))

    (tmp_path / "model.mzn").write_text(written.text(goal=written.goal))
    model = load_model(tmp_path / "model.mzn")
    assert set(model.groups) == names
    dropped = written.random.sample(written.names, written.random.randint(1, 2))
    assert count(model.without(dropped), solver="sat", optimal=False).count == gecode_count(dropped, "-a")
    if count(model, solver="sat", optimal=False).count:
        return

    if seed % 4 == 1:
        with what_if(model, solver="sat") as session:
            conflict = set(session.solve().conflict)
    else:
        explanation = explain(model, solver="sat")
        assert explanation.complete and explanation.conflict
        conflict = {member for member in explanation.conflict if not member.startswith("line ")}
    assert conflict <= names and not gecode_count(names - conflict)
    assert all(gecode_count(names - conflict | {name}) for name in conflict)

    if seed % 4 == 2:
        monkeypatch.setattr("cp_queens.questions.repair.MAX_CONFIRMED", 0)  # the switches alone must be right
        fix = repair(model, solver="sat")
        assert fix.complete and bool(fix) == bool(gecode_count(fix.dropped if fix else names))
        assert not (fix and any(map(gecode_count, combinations(names, len(fix.dropped) - 1))))
