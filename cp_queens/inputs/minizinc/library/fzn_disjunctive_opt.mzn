include "cp_queens_start.mzn";

predicate cp_queens_optional_tasks(array[int] of var int: starts, array[int] of var int: durations,
                                   array[int] of var bool: present);

predicate fzn_disjunctive_opt(array[int] of var opt int: starts, array[int] of var int: durations) =
  cp_queens_optional_tasks([cp_queens_start(each) | each in starts], durations, [occurs(each) | each in starts]);
