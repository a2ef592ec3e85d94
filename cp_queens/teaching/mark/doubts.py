"""When a reading is only a guess. A difference may then come from the guess, so the submission gets no verdict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.notation import shorten
from cp_queens.teaching.mark.readings import Evidence
from cp_queens.teaching.mark.trial import Trial


def require_no_rival(exact: Trial, earlier: Sequence[Trial]) -> None:
    """Variables that were declared earlier, and look as much like the answer, must follow from the answer."""
    rivals = (trial.reading for trial in earlier if trial.reading.misfits <= exact.reading.misfits)
    names = sorted({name for rival in rivals for name in rival.names} - set(exact.reading.names))
    if _are_open(names, exact):
        raise ModelError(
            f"no verdict: the answer may be in {shorten(', '.join(exact.reading.names))}, which is right, or in "
            f"{shorten(', '.join(names))}, which is not. Name it {', '.join(part.name for part in exact.key.parts)}"
        )


def doubt(trial: Trial) -> str | None:
    """Why the faults of this trial may be faults of its reading; None if they are the submission's."""
    key, evidence = trial.key, trial.reading.evidence
    if evidence == Evidence.BOARD or not (key.costs and trial.first_answers):
        return None
    # With only more answers, or only fewer, no other order of the variables could make the submission right.
    is_mixed = bool(trial.lost and (trial.extra or not _shares_an_answer(trial)))
    if is_mixed and _fits_transposed(trial):
        return "its rows may be the reference's columns"
    if evidence == Evidence.NAME:
        return None
    if is_mixed and not (evidence == Evidence.SHAPE and _counts_differ(trial)):
        return "its variables may have another order or meaning"
    if (trial.extra or trial.lost) and trial.mispriced:
        return "its objective differs too, so its variables may have another meaning"
    if (trial.extra or trial.lost) and _are_open(others := _other_names(trial), trial):
        return f"the answer may also depend on {shorten(', '.join(others))}"
    return None


def _shares_an_answer(trial: Trial) -> bool:
    return bool(trial.kept or trial.answers(trial.view.given(trial.rules), 1))


def _counts_differ(trial: Trial) -> bool:
    key = trial.key
    has_horizon = any(trial.domains[i][-1] != key.domains[i][-1] for places in key.horizons for i in places)
    return not (key.is_sample or has_horizon) and len(trial.first_answers) != len(key.costs)


def _fits_transposed(trial: Trial) -> bool:
    terms = dict(trial.reading.terms)
    squares = [part for part in trial.key.parts if len(part.shape) == 2 and part.shape[0] == part.shape[1]]
    for part in squares:
        places = np.arange(len(part.cells)).reshape(part.shape).T.flat
        terms |= {cell: trial.reading.terms[part.cells[i]] for cell, i in zip(part.cells, places)}
    if not squares:
        return False
    turned = type(trial)(trial.key, trial.model, replace(trial.reading, terms=terms), trial.asker)
    return _shares_an_answer(turned) and not (turned.lost and turned.extra)


def _other_names(trial: Trial) -> list[str]:
    """The constrained variables outside the reading, unless they are too few to hold an answer."""
    used = {x for each in trial.model.constraints for x in each.scope if x.declaration.name not in trial.reading.names}
    is_enough = len(used) >= min(part.shape[0] if part.shape else len(trial.key.cells) for part in trial.key.parts)
    return sorted({x.declaration.name for x in used}) if is_enough else []


def _are_open(names: Sequence[str], trial: Trial) -> bool:
    """Whether these variables still have a choice of values when the answer is given."""
    answers = [*trial.first_answers[:1], *trial.extra[:1]] if names else []
    return any(len(trial.asker.listed(trial.view.given(trial.pins(each)), names, 2)) > 1 for each in answers)
