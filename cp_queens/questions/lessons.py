"""`lessons`: the notebooks, copied out of the package."""


def lessons() -> None:
    raise NotImplementedError
