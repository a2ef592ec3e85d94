predicate cp_queens_regular(array[int] of var int: x, int: states, int: symbols,
    array[int] of int: following, int: start, set of int: final);

predicate fzn_regular(array[int] of var int: x, int: states, int: symbols,
    array[int, int] of int: following, int: start, set of int: final) =
  cp_queens_regular(x, states, symbols, array1d(following), start, final);
