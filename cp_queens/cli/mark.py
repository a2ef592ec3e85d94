"""The `mark` command."""


def mark() -> int:
    """Mark a folder of students' models against a reference model."""
    raise NotImplementedError
