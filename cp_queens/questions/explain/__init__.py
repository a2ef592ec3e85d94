"""`explain`: why a model has no solution, or where its solutions put their pieces."""
