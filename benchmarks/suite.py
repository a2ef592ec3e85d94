"""Thirteen problems that are not queens. Their data is in `data/suite.json`."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from cp_queens import Model, load_model

MODELS = {
    **dict.fromkeys(["ft06", "la01"], "jobshop"),
    "knapsack50": "knapsack",
    **dict.fromkeys(["tsp12", "tsp30"], "tsp"),
    **dict.fromkeys(["rcpsp12", "rcpsp30"], "rcpsp"),
    "roster": "roster",
    **dict.fromkeys(["myciel4", "queen5_5"], "colouring"),
    "sudoku": "sudoku",
    "nonogram": "nonogram",
    "knight6": "knight",
}


class Problem(NamedTuple):
    name: str
    data: dict[str, Any]
    question: str
    """The key of the answer in the file: optimum, count or satisfiable."""
    answer: int

    @property
    def optimum(self) -> int | None:
        return self.answer if self.question == "optimum" else None

    @property
    def task(self) -> str:
        """What `bench` is asked."""
        return "count" if self.question == "count" else "solve"

    def accepts(self, run: dict[str, Any]) -> bool:
        """Whether a finished run of `bench` gave the known answer."""
        return bool(run["objective" if self.question == "optimum" else self.question] == self.answer)

    def save(self, folder: Path) -> Path:
        """Write its data as a file for `--data`."""
        folder.mkdir(parents=True, exist_ok=True)
        (path := folder / f"{self.name}.json").write_text(json.dumps(self.data), encoding="utf-8")
        return path

    def model(self) -> Model:
        return load_model(MODELS[self.name], **self.data)


def data_folder() -> Path:
    if not (folder := os.environ.get("CP_QUEENS_DATA")):
        raise SystemExit("set CP_QUEENS_DATA to the folder of published instances")
    return Path(folder)


def problems() -> list[Problem]:
    suite = json.loads((Path(__file__).parent / "data" / "suite.json").read_text(encoding="utf-8"))
    keys = {"optimum", "count", "satisfiable"}
    return [Problem(name, each["data"], key, each[key]) for name, each in suite.items() for key in keys & each.keys()]
