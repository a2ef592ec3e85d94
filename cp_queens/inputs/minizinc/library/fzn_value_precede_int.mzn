predicate fzn_value_precede_int(int: earlier, int: later, array[int] of var int: x);
