"""A study of format 1 can hold the pickle of a model. Some of its constraints lack attributes that came later."""

from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.table import Table


def migrate(thing: object) -> None:
    """Give an object that was unpickled the attributes that it lacks."""
    for name, value in _later_attributes(thing).items():
        vars(thing).setdefault(name, value)


def _later_attributes(thing: object) -> dict[str, object]:
    match thing:
        case Circuit():
            return {"optional": False}
        case Cumulative():
            return {"is_optional": False, "_lists": 3, "_count": len(thing.operands) // 3}
        case NoOverlap():
            return {"is_optional": False, "_lists": 2, "_count": len(thing.operands) // 2, "setups": None}
        case LexLessEq():
            return {"_is_padded": False}
        case Predicate():
            return {"_name": getattr(thing.function, "__name__", "function")}
        case Table():
            return {"patterns": []}
    return {}
