"""A solution as SVG, drawn from the constraints of its model. `solution.py` chooses among the kinds."""
