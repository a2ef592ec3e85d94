"""Regular, by a pass forward and a pass back over the automaton's states (Pesant, 2004). It has domain strength."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain
from cp_queens.modelling.globals.regular import Regular


def propagate(automaton: Regular, terms: Sequence[Domain]) -> None:
    """Keep the values that lie on a path from the start to an accepting state."""
    states, layers = {0}, []
    for term in terms:
        layers.append(arcs := [arc for arc in automaton.arcs if arc[0] in states and arc[1] in term])
        states = {following for _, _, following in arcs}
    states &= automaton.final
    for term, arcs in zip(reversed(terms), reversed(layers)):
        useful = [arc for arc in arcs if arc[2] in states]
        term.keep({value for _, value, _ in useful}, ("the automaton could not accept with that value",))
        states = {state for state, _, _ in useful}
