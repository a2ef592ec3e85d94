"""Times as text."""


def duration(seconds: float, exact: bool = False) -> str:
    """Three digits and a unit. An exact time, such as a limit or a tick, drops its trailing zeros."""
    value, unit = (seconds, "s") if seconds >= 0.9995 else (seconds * 1000, "ms")
    rounded = float(f"{value:.3g}")
    decimals = 3 if rounded < 1 else 2 if rounded < 10 else 1 if rounded < 100 else 0
    return f"{value:,g} {unit}" if exact else f"{value:,.{decimals}f} {unit}"
