"""The uses of `in` in a user's code, and the names from which their operands come, as read from the compiled code."""

import dis
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

from cp_queens.modelling.usage import usage

_READS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST", "LOAD_ATTR", "LOAD_METHOD")
_STORES = ("STORE_GLOBAL", "STORE_NAME", "STORE_DEREF", "STORE_FAST", "STORE_ATTR")
_EXPRESSIONS = ("CALL", "BINARY_", "UNARY_", "BUILD_", "COMPARE_OP", "CONTAINS_OP", "LIST_APPEND", "SET_ADD", "MAP_ADD")
_IGNORED = ("EXTENDED_ARG", "TO_BOOL", "NOT_TAKEN")
_GIVING_NO_TERM = {"range", "len", "str", "repr", "type", "id"}


class Span(NamedTuple):
    """A part of the source, from one (line, column) to another."""

    start: tuple[int, int]
    end: tuple[int, int]

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Step(NamedTuple):
    """One instruction. The name of an attribute begins with a dot."""

    operation: str
    name: str
    span: Span
    code: CodeType
    """The function itself, or a comprehension in it."""
    offset: int
    """Where the step is in the function. A comprehension is at one offset."""


class Reading(NamedTuple):
    """The names that one expression reads."""

    names: frozenset[str]
    offset: int


class Membership(NamedTuple):
    """One `in` whose result is used as a value, and not only by an `if`."""

    step: Step
    container: Reading
    """The right operand, if that is only a name or an attribute."""
    operands: Reading
    """All the rest."""


class Origins:
    """What one function, or the top level of one file, does with its names."""

    def __init__(self, code: CodeType) -> None:
        self.code, self._steps = code, list(_steps(code))
        self._on_line = defaultdict[int, list[Step]](list)
        for step in self._steps:
            self._on_line[step.span.start[0]].append(step)
        jumps = (step for step in dis.get_instructions(code) if "JUMP_BACKWARD" in step.opname)
        self._loops = [range(jump.argval, jump.offset) for jump in jumps]
        self.memberships = list(self._memberships())
        self.traced = lru_cache(maxsize=1024)(self._traced)
        self.calls = lru_cache(maxsize=1024)(self._calls)

    def _memberships(self) -> Iterator[Membership]:
        for before, step, after in zip(self._steps, self._steps[1:], self._steps[2:]):
            if step.operation == "CONTAINS_OP" and self._keeps(after):
                is_named = before.operation.startswith(_READS)
                container = before.span if is_named else Span(step.span.end, step.span.end)
                operands = Reading(self._read_in(step.span, [container]), step.offset)
                yield Membership(step, Reading(self._read_in(container), step.offset), operands)

    def _keeps(self, taker: Step) -> bool:
        """Whether the value that a step takes can become an operand. A name may be read only by `if`."""
        if taker.operation not in ("STORE_FAST", "STORE_NAME"):
            return not taker.operation.startswith("POP_JUMP")
        functions = (each for each in self.code.co_consts if isinstance(each, CodeType))
        uses = (after for step, after in pairwise(self._steps) if _reads(step) and step.name == taker.name)
        is_shared = any(taker.name in usage(function).globals for function in functions)
        return is_shared or not all(use.operation.startswith("POP_JUMP") for use in uses)

    def may_have_run(self, offset: int, now: int | None) -> bool:
        """`now` is the offset of the code, or None if it is not running."""
        return now is None or offset <= now or any(offset in loop and now in loop for loop in self._loops)

    def _traced(self, reading: Reading, now: int | None) -> frozenset[str]:
        """The names of a reading; and for each that may have another value by now, the names that it came from."""
        found, pending = {reading}, [reading]
        while pending:
            names, then = pending.pop()
            for name in names:
                stores = [step for step in self._steps if step.operation.startswith(_STORES) and step.name == name]
                if any(self._is_between(store.offset, then, now) for store in stores):
                    pending += (fresh := set(map(self._source, stores)) - found)
                    found |= fresh
        return frozenset(name for each in found for name in each.names)

    def _is_between(self, offset: int, then: int, now: int | None) -> bool:
        if now is None or now < then or then <= offset < now:
            return True
        return any(offset in loop and then in loop and now not in loop for loop in self._loops)

    def _source(self, store: Step) -> Reading:
        """In a comprehension, as in an assignment, the values of a name are written after it."""
        around = self._expression_around(store)
        return Reading(
            self._read_in(Span(store.span.start, around.end) if around else self._value_of(store)), store.offset
        )

    def _calls(self, function: str, with_object: bool) -> list[Reading | None]:
        """The arguments in each call of a function or a method; None where it is used in another way.

        A function that is given to `Predicate` gets values, and never terms, so that use does not count.
        """
        found: list[Reading | None] = []
        for use in (step for step in self._steps if _reads(step) and step.name == function):
            call = self._expression_around(use) or use.span
            if call != use.span and call.start == use.span.start:
                names = self._read_in(call, [] if with_object else [use.span]) - {function}
                found.append(Reading(names, use.offset))
            elif self._read_in(call).isdisjoint(["Predicate", ".Predicate"]):
                found.append(None)
        return found

    def _expression_around(self, step: Step) -> Span | None:
        """The smallest call, comprehension or other expression that the step is a part of."""
        spans = (each.span for each in self._steps if each.operation.startswith(_EXPRESSIONS))
        around = [span for span in spans if span.covers(step.span)]
        return min(around, key=lambda span: (span.end, -span.start[0], -span.start[1]), default=None)

    def _value_of(self, store: Step) -> Span:
        """The lines from the target of an assignment or a `for` to the end of the value."""
        last = store.span.end[0]
        for step in reversed(self._steps[: self._steps.index(store)]):
            if _reads(step) or step.operation.startswith((*_EXPRESSIONS, "LOAD_CONST")):
                last = max(last, step.span.end[0])
                break
        return Span((store.span.start[0], 0), (last, sys.maxsize))

    def _read_in(self, span: Span, left_out: Iterable[Span] = ()) -> frozenset[str]:
        """The names that are read in a span. What `len(x)` or `range(n)` reads does not count."""
        lines = range(span.start[0], span.end[0] + 1)
        inside = [step for line in lines for step in self._on_line[line] if span.covers(step.span)]
        starts = {step.span.start for step in inside if _reads(step) and step.name in _GIVING_NO_TERM}
        calls = [step.span for step in inside if step.operation == "CALL" and step.span.start in starts]
        skipped = [*left_out, *(min(each for each in calls if each.start == call.start) for call in calls)]
        reads = filter(_reads, inside)
        return frozenset(step.name for step in reads if not any(each.covers(step.span) for each in skipped))


origins = lru_cache(maxsize=1024)(Origins)


def _reads(step: Step) -> bool:
    return step.operation.startswith(_READS)


def _steps(code: CodeType) -> Iterator[Step]:
    """The instructions of the code and of its comprehensions."""
    instructions = [each for each in dis.get_instructions(code) if each.opname not in _IGNORED]
    for each, following in zip(instructions, [*instructions[1:], instructions[-1]]):
        if isinstance(each.argval, CodeType) and each.argval.co_name.endswith(("comp>", "genexpr>")):
            yield from (step._replace(offset=each.offset) for step in _steps(each.argval))
        elif each.opname.count("_FAST") == 2:  # from Python 3.13 on, one instruction can load or store two names
            first, second = (f"{word}_FAST" for word in each.opname.split("_") if word in ("LOAD", "STORE"))
            yield Step(first, each.argval[0], _span(each), code, each.offset)
            yield Step(second, each.argval[1], _span(following if second == "LOAD_FAST" else each), code, each.offset)
        else:
            name = each.argval if each.opname.startswith((*_READS, *_STORES)) else ""
            is_attribute = each.opname.endswith(("_ATTR", "_METHOD"))
            yield Step(each.opname, f".{name}" if is_attribute else name, _span(each), code, each.offset)


def _span(instruction: dis.Instruction) -> Span:
    place = instruction.positions or dis.Positions()
    return Span((place.lineno or 0, place.col_offset or 0), (place.end_lineno or 0, place.end_col_offset or 0))
