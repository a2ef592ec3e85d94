predicate cp_queens_regular_reif(array[int] of var int: x, int: states, int: symbols,
    array[int] of int: following, int: start, set of int: final, var bool: holds);

predicate fzn_regular_reif(array[int] of var int: x, int: states, int: symbols,
    array[int, int] of int: following, int: start, set of int: final, var bool: holds) =
  cp_queens_regular_reif(x, states, symbols, array1d(following), start, final, holds);
