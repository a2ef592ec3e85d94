"""Z3, through its SMT-LIB interpreter. This file is run in the library's process."""

import re
from collections.abc import Callable
from typing import Any

import z3

UNLIMITED = 2**32 - 1
VALUE = re.compile(r"\([^\s()]+\s+(true|false|\d+|\(- \d+\))\)")


class Z3:
    def __init__(self, send: Callable[[str, object], None], folder: str) -> None:
        self.send, self.context = send, z3.Context()

    def load(self, problem: Any, options: dict[str, Any]) -> None:
        script, self.names = problem
        seeds = "".join(f"(set-option :{core}.random_seed {options['seed']})" for core in ("smt", "sat"))
        self._run(f"(reset){seeds}(set-option :smt.max_conflicts {UNLIMITED})\n{script}")
        self.is_restricted, self.conflicts = False, UNLIMITED

    def first(self, restrictions: list[str], keep: bool, conflicts: int = UNLIMITED) -> None:
        """If it needs more conflicts than that, it sends None in place of a solution."""
        commands = [f"(assert {formula})" for formula in restrictions]
        if not keep:
            if restrictions:
                commands.insert(0, "(push)")
            if self.is_restricted:
                commands.insert(0, "(pop)")
            self.is_restricted = bool(restrictions)
        elif not self.is_restricted:
            commands[:0], self.is_restricted = ["(push)"], True
        if conflicts != self.conflicts:
            self.conflicts = conflicts
            commands.append(f"(set-option :smt.max_conflicts {min(conflicts, UNLIMITED)})")
        answer = self._run("".join([*commands, "(check-sat)"]))
        if answer == "sat":
            values = VALUE.findall(self._run(f"(get-value ({' '.join(self.names)}))")) if self.names else []
            self.send("solution", tuple(map(_number, values)))
        elif answer == "unknown" and conflicts < UNLIMITED:
            self.send("solution", None)
        elif answer != "unsat":
            raise RuntimeError(f"Z3 answers {answer}: {self._run('(get-info :reason-unknown)')}")

    def _run(self, commands: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(self.context.ref(), commands)).strip()


def _number(text: str) -> int:
    return int(text == "true") if text.isalpha() else int(text.strip("()").replace(" ", ""))
