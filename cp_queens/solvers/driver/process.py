"""Runs a library in a worker, which is killed at a time limit or at Ctrl-C.

A thread is not enough: nothing can interrupt HiGHS, or clingo while it grounds.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.workers import Worker, WorkerEnded
from cp_queens.solvers.driver import server
from cp_queens.solvers.found import SolverError


class EngineProcess:
    def __init__(self, engine_class: str) -> None:
        self.name, self.busy = engine_class.split(".")[-2], False
        # SCIP prints lines marked ERROR in a run that is sound.
        self.worker = Worker(f"{server.__name__}:serve", engine_class, quiet=True)

    @property
    def is_idle(self) -> bool:
        return not self.busy and self.worker.is_alive

    def ask(self, deadline: Deadline, method: str | None, *arguments: object) -> Generator[tuple[str, Any], None, None]:
        """Call a method of the engine, and yield what it sends. The counters that it returns go to the statistics."""
        self.busy = True
        self.worker.send((method, arguments))
        while (reply := self._reply(deadline))[0] != "done":
            if reply[0] == "waiting":
                self.worker.send(None)
            else:
                yield reply
        self.busy = False
        deadline.stats.tally(**reply[1] or {})

    def _reply(self, deadline: Deadline) -> Any:
        try:
            return self.worker.receive(deadline.check)
        except TimeoutError:
            raise
        except ArithmeticError as error:
            raise LimitError(str(error)) from None
        except Exception as error:
            cause = f"its process {error}" if isinstance(error, WorkerEnded) else f"{type(error).__name__}: {error}"
            raise SolverError(f"the library of {self.name} failed: {cause}") from None


_spare: defaultdict[str, list[EngineProcess]] = defaultdict(list)


@contextmanager
def engine_process(engine_class: str, deadline: Deadline) -> Iterator[EngineProcess]:
    """A process that has loaded the engine. It is kept for the next run, unless it is left during a search."""
    process = None
    try:
        with suppress(IndexError):
            while not (process := _spare[engine_class].pop()).is_idle:
                process.worker.close()
        if process is None or not process.is_idle:
            with deadline.timing("loading"):
                process = EngineProcess(engine_class)
                list(process.ask(deadline, None))
        yield process
    finally:
        if process and process.is_idle:
            _spare[engine_class].append(process)
        elif process:
            process.worker.close()
