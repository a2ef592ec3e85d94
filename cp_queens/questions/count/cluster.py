"""Tasks on a Dask cluster. Dask schedules them, and runs again those of a worker that dies."""

import importlib
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from cp_queens.modelling.errors import InputError
from cp_queens.questions.count import tasks
from cp_queens.questions.count.pools import CubeWorkers, Task
from cp_queens.solvers.cubes import Cube
from cp_queens.version import __version__

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 5
PATIENCE_SECONDS = 15.0
"""How long a cluster may be without workers."""


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    """A client of the scheduler at this address."""
    if not address.startswith(("tcp://", "tls://")):
        raise InputError(f"write the scheduler's address as tcp://HOST:PORT, not {address!r}")
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs Dask: install this package with its extra, as in pip install '.[cluster]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=1)


def is_client(executor: object) -> bool:
    return hasattr(executor, "get_executor") and hasattr(executor, "scheduler_info")


def _checked_task(version: str) -> Callable[..., bytes | str | None]:
    """The function that a worker runs. It returns the pickled outcome, or a complaint about the worker's version.

    A local function travels by value, so it runs even on a worker that cannot import this package.
    """
    advice = f"install version {version} on every worker"

    def task(*arguments: object) -> bytes | str | None:
        try:
            if (found := importlib.import_module("cp_queens.version").__version__) != version:
                return f"a worker has cp_queens {found}, and this is {version}; {advice}"
            run_packed = importlib.import_module("cp_queens.questions.count.tasks").run_packed
        except ImportError as error:
            return f"a worker cannot import cp_queens ({error}); {advice}"
        return run_packed(*arguments) if arguments else None

    return task


class Cluster(CubeWorkers):
    """Runs tasks on the workers of a Dask client."""

    def __init__(self, client: "Client", job: bytes) -> None:
        self.client, self.task = client, _checked_task(__version__)
        self._asked, self._last_had_workers = -1.0, time.monotonic()
        with self._errors():
            super().__init__(client.get_executor(pure=False), 0, job)
            if complaint := next(filter(None, client.run(self.task).values()), None):
                raise InputError(complaint)

    def capacity(self) -> int:
        """Workers come and go, so this asks the scheduler now and then."""
        if (now := time.monotonic()) > self._asked + 1:
            with self._errors():
                cores = self.client.sync(self.client.scheduler.ncores, callback_timeout=CONNECT_SECONDS)
            self._asked, self.workers = now, sum(cores.values())
            if self.workers:
                self._last_had_workers = now
            elif now > self._last_had_workers + PATIENCE_SECONDS:
                raise InputError(
                    f"the cluster has had no workers for {PATIENCE_SECONDS:.0f} seconds; start some with `dask worker`"
                )
        return super().capacity()

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Task:
        with self._errors():
            return super().submit(cubes, seconds)

    def outcome(self, future: Task) -> tasks.Outcome:
        try:
            result = future.result()
        except CancelledError:
            raise InputError("lost the connection to the Dask scheduler") from None
        if isinstance(result, str):
            raise InputError(result)
        return super().outcome(future)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # Dask reports a lost scheduler in many ways
            raise InputError(f"lost the connection to the Dask scheduler ({type(error).__name__}: {error})") from None
