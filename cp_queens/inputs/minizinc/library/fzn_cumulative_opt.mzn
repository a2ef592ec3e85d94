include "cp_queens_start.mzn";

predicate cp_queens_optional_cumulative(array[int] of var int: starts, array[int] of var int: durations,
    array[int] of var int: demands, var int: capacity, array[int] of var bool: present);

predicate fzn_cumulative_opt(array[int] of var opt int: starts, array[int] of var int: durations,
                             array[int] of var int: demands, var int: capacity) =
  cp_queens_optional_cumulative([cp_queens_start(each) | each in starts], durations, demands, capacity,
                                [occurs(each) | each in starts]);
