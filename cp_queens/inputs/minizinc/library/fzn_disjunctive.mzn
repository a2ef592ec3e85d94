predicate fzn_disjunctive(array[int] of var int: starts, array[int] of var int: durations);
