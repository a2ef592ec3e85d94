"""The `lessons` command."""


def lessons() -> int:
    """Copy the lesson notebooks into a folder."""
    raise NotImplementedError
