"""A number that some random predicates read. Each process has its own, as it has its own copy of a user's settings."""

_value = 0


def change(value: int) -> None:
    global _value
    _value = value


def read() -> int:
    return _value
