"""Finds a schedule or a routing problem in a model, by its constraints alone.

What is found may be only a part of the model. So it can guide a search for solutions, but it never proves anything.
"""
