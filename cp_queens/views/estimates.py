"""An estimate as a sentence. It must never look like a count."""

import math
from decimal import Decimal

from cp_queens.questions.count.estimate import Estimate


def sentence(guess: Estimate) -> str:
    if guess.exact:
        return f"exactly {guess.mean}"
    if guess.high == math.inf:
        known = "There is at least one." if guess.low else "There may be none."
        return f"unknown (incomplete): too few runs have reached a solution. {known}"
    mean, low, high = (f"{Decimal(each):.4g}" for each in (guess.mean, guess.low, guess.high))
    return f"about {mean}, and probably from {low} to {high} (an approximate 95% interval, from {guess.runs} runs)"


def as_json(guess: Estimate) -> dict[str, object]:
    """JSON has no infinity, so such a `high` is null."""
    keys = "solver", "mean", "low", "high", "exact", "runs", "complete", "seconds"
    return {key: None if (value := getattr(guess, key)) == math.inf else value for key in keys}
