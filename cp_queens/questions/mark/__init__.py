"""`mark`: a verdict for each model in a folder."""


def mark() -> None:
    raise NotImplementedError
