"""The program that a library's process runs. It imports nothing of ours, so that it starts quickly.

It loads the class `Engine` from a file. Each request names one of its methods. The method may `send` results while
it works, and what it returns ends the request.
"""

import os
import pickle
import runpy
import shutil
import signal
import sys
import threading
from queue import SimpleQueue
from typing import Any

BATCH = 64
"""After this many results the engine waits: a search gets no free time while its results are read."""


def serve(engine_file: str, folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the replies
    requests: SimpleQueue[Any] = SimpleQueue()
    sent = 0

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:  # the parent has ended
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(0)

    def reply(kind: str, content: object) -> None:
        replies.write(pickle.dumps((kind, content)))
        replies.flush()

    def send(kind: str, content: object) -> None:
        nonlocal sent
        reply(kind, content)
        if (sent := sent + 1) % BATCH == 0:
            reply("waiting", None)
            requests.get()

    threading.Thread(target=listen, daemon=True).start()
    engine = None
    while True:
        method, arguments = requests.get()
        sent = 0
        try:
            engine = engine or runpy.run_path(engine_file)["Engine"](send, folder)
            reply("done", getattr(engine, method)(*arguments) if method else None)
        except ArithmeticError as error:
            reply("refused", str(error))
        except Exception as error:
            reply("failed", f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    sys.path[:] = sys.argv[3:]
    serve(*sys.argv[1:3])
