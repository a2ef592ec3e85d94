"""The verdict on one submission, over all the sizes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

from cp_queens.inputs.user_code import describe_error
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import counted, shorten
from cp_queens.runtime.processes.guests import GuestEnded
from cp_queens.solvers.registry import SolverChoice
from cp_queens.teaching.mark import witness
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.doubts import doubt, require_no_rival
from cp_queens.teaching.mark.key import Key, Part
from cp_queens.teaching.mark.orders import reorderings
from cp_queens.teaching.mark.readings import readings
from cp_queens.teaching.mark.samples import SampleTrial
from cp_queens.teaching.mark.submission import Submission
from cp_queens.teaching.mark.trial import Trial

Verdict = Literal["correct", "over-constrained", "under-constrained", "both", "error", "timeout"]


@dataclass(frozen=True)
class Exercise:
    """What the class was asked to model."""

    keys: Sequence[Key]
    given: Mapping[str, object]
    """The parameters and the data. A submission gets those that it takes."""
    defaults: Mapping[str, object]
    """The reference's own values for the other parameters. A submission gets those for which it has none."""
    solver: SolverChoice


def judge(submission: Submission, exercise: Exercise, doing: Callable[[str], object]) -> tuple[Verdict, str]:
    """`doing` is told of each stage, with the faults so far, in case the process is stopped there."""
    found: dict[Verdict, str] = {}
    notes, names, at = tuple[str, ...](), tuple[str, ...](), ""

    def so_far() -> str:
        return "".join(f" Before that: {text}" for text in found.values())

    try:
        doing("the file was loading.")
        submission.load()
        for key in exercise.keys:
            at = "" if key.n is None else f"At N = {key.n}, "
            size = "" if key.n is None else f" for N = {key.n}"
            doing(f"build() was making the model{size}.{so_far()}")
            model = submission.build(key.n, len(exercise.keys) > 1, exercise.given, exercise.defaults)
            doing(f"the solver was working on the model{size}.{so_far()}")
            trial = closest_trial(key, model, Asker(exercise.solver), names if found else ())
            if not found:  # the first witness settles the reading
                notes, names = trial.reading.notes, trial.reading.names
            for verdict, describe in _faults(trial):
                if verdict not in found:
                    found[verdict] = _sentence(at, describe(trial))
            if "over-constrained" in found and "under-constrained" in found:
                break
    except GuestEnded:
        raise
    except Exception as error:
        cause = " ".join(describe_error(error).replace(str(submission.path), submission.path.name).split())
        return "error", _sentence(at, cause.rstrip(".:")) + so_far()
    read = f" (Marking read {shorten('; '.join(notes), 400)}.)" if notes else ""
    if model.objective is not None and key.model.objective is None:
        read += " The objective is ignored, because the task has none."
    if not found:
        return "correct", _agreement(exercise.keys) + read
    wrong: list[Verdict] = [verdict for verdict in found if verdict != "error"]
    return "both" if len(wrong) == 2 else wrong[0] if wrong else "error", " ".join(found.values()) + read


def _sentence(start: str, text: str) -> str:
    """The text may begin with the name of a variable, which keeps its case."""
    return f"{start}{text}." if start or not text.startswith(("your ", "the ")) else f"{text[0].upper()}{text[1:]}."


def _faults(trial: Trial) -> Iterator[tuple[Verdict, Callable[[Trial], str]]]:
    if trial.extra:
        yield "under-constrained", witness.added
    if trial.lost:
        yield "over-constrained", witness.lost
    if not trial.extra and trial.mispriced:
        yield "error", witness.mispriced


def _rank_widths(model: Model) -> list[int]:
    """The widths of the ranks decide the weights with which the ranks become one cost."""
    return [high - low for low, high in (goal.span for goal in model.goals[1:])]


def closest_trial(key: Key, model: Model, asker: Asker, names: tuple[str, ...]) -> Trial:
    """A reading in which the submission is right; or else the least wrong one, with these variables if possible."""
    if key.optimising and model.objective is None:
        raise ModelError(f"the model has no objective; call model.{'max' if key.model.maximizing else 'min'}imize(...)")
    if key.optimising and _rank_widths(model) != _rank_widths(key.model):
        raise ModelError(
            "no verdict: ranked objectives are compared only if they are as many, with equally wide ranges"
        )
    if not (found := readings(key, model)):
        raise ModelError(
            f"no verdict: the variables cannot be read. The answer needs {_answer(key)}, "
            f"and the model has {shorten(', '.join(_declared(model)), 200) or 'no variables'}"
        )
    tried: list[Trial] = []
    for reading in chain(found, reorderings(key, model, found[0], asker)):
        trial = (SampleTrial if key.is_sample else Trial)(key, model, reading, asker)
        if tried and not trial.may_be_exact:
            continue
        if trial.is_exact:
            trial.require_proof()
            require_no_rival(trial, tried)
            return trial
        tried.append(trial)
    closest = min(tried, key=lambda trial: (trial.reading.names != names, trial.distance))
    if reason := doubt(closest):
        raise ModelError(
            f"no verdict: the variables cannot be read. The model differs from the reference if marking reads "
            f"{shorten('; '.join(closest.reading.notes), 200) or 'them by name'}, but {reason}. "
            f"Declare {_answer(key)}, in the order of the task{', or set model.board' if key.parts[0].is_board else ''}"
        )
    return closest


def _answer(key: Key) -> str:
    return shorten(", ".join(map(_needs, key.parts)), 200)


def _needs(part: Part) -> str:
    if not part.shape:
        return part.name
    return f"{counted(len(part.cells), 'variable')} for {part.name} (values {part.values[0]} to {part.values[-1]})"


def _declared(model: Model) -> Iterator[str]:
    for name, each in islice(model.declarations.items(), 20):
        yield f"{name} ({counted(each.size, 'variable')})" if each.shape else name


def _agreement(keys: Sequence[Key]) -> str:
    sizes = shorten(", ".join(str(key.n) for key in keys if key.n is not None))
    at = f" at N = {sizes}" if sizes else ""
    if any(key.optimising for key in keys):
        return f"It has the right solutions and objective{at}."
    return f"It has exactly the right solutions{at}."
