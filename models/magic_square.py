"""Magic squares of 1 to n * n, up to rotation and reflection."""

from cp_queens import AllDifferent, Model


def build(n: int) -> Model:
    model = Model("magic_square")
    x = model.int_vars("x", (n, n), range(1, n * n + 1))
    total = n * (n * n + 1) // 2
    model.add(AllDifferent(x))
    model.add(line.sum() == total for line in [*x, *x.T, x.diagonal(), x[::-1].diagonal()])
    if n > 1:  # of a square's eight images, keep the one whose corners stand in this order
        model.add(x[0, 0] < x[0, -1], x[0, -1] < x[-1, 0], x[0, 0] < x[-1, -1], name="one image of eight")
    return model
