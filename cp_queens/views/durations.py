"""Times as text."""


def duration(seconds: float, exact: bool = False) -> str:
    """Three digits and a unit. An exact time, such as a limit or a tick, drops its trailing zeros."""
    value, unit = (seconds, "s") if seconds >= 0.9995 else (seconds * 1000, "ms")
    decimals = sum(float(f"{value:.3g}") < bound for bound in (1, 10, 100))
    return f"{value:,g} {unit}" if exact else f"{value:,.{decimals}f} {unit}"
