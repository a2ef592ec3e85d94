"""Names for variables that are valid in LP files, in clingo and in SMT-LIB."""

import re

from cp_queens.modelling.model import Model
from cp_queens.modelling.variables import Declaration

PLAIN = re.compile(r"[a-z][A-Za-z0-9_]{0,60}")
RESERVED = re.compile(
    r"(aux\d+|v\d+_.*|cost|one"  # our own
    r"|inf.*|nan.*|e\d.*|e|min(imi[sz]e|imum)?|max(imi[sz]e|imum)?|st|subject|such|to|that|bounds?|free|end"  # LP
    r"|bin(ary|aries)?|gen(erals?)?|int(egers?)?|semis?|sos[12]?|lazy|user"
    r"|not|and|or|xor|ite|true|false|distinct|abs|div|mod|rem|let|par|as|match|forall|exists|lambda"  # SMT-LIB
    r"|assert|echo|exit|push|pop|reset|select|store|to_real|to_int|is_int|implies|iff|if|equals|pi|euler|pb..)",
    re.IGNORECASE,
)


def identifiers(model: Model) -> dict[Declaration, str]:
    """A name that is not plain, or that one of the languages reserves, gets a prefix: `End` becomes `v0_End`."""
    return {
        declaration: name
        if PLAIN.fullmatch(name) and not RESERVED.fullmatch(name)
        else f"v{place}_{re.sub('[^A-Za-z0-9]', '_', name[:40])}"
        for place, (name, declaration) in enumerate(model.declarations.items())
    }
