"""What a library's process runs. It imports little, so that it starts quickly.

Each request names a method of the engine. The method may `send` results while it works, and what it returns ends the
request.
"""

import pkgutil
import tempfile
from itertools import count

from cp_queens.runtime.processes.channel import Channel

BATCH = 64
"""After this many results the engine waits: a search gets no free time while its results are read."""


def serve(channel: Channel, engine_class: str) -> None:
    def send(kind: str, content: object) -> None:
        channel.send((kind, content))
        if next(sent) % BATCH == 0:
            channel.send(("waiting", None))
            next(channel.messages)

    engine = pkgutil.resolve_name(engine_class)(send, tempfile.gettempdir())
    for method, arguments in channel.messages:
        sent = count(1)
        channel.send(("done", getattr(engine, method)(*arguments) if method else None))
