"""Mixed-integer programming, with OR-Tools' MathOpt."""
