include "fzn_disjunctive_opt.mzn";

% Here a task of duration 0 may not lie inside another task. NoOverlap allows that.
predicate fzn_disjunctive_strict_opt(array[int] of var opt int: starts, array[int] of var int: durations) =
  fzn_disjunctive_opt(starts, durations) /\
  forall(i, j in index_set(starts) where i != j /\ lb(durations[i]) <= 0)(
    absent(starts[i]) \/ absent(starts[j]) \/
    cp_queens_start(starts[i]) + durations[i] <= cp_queens_start(starts[j]) \/
    cp_queens_start(starts[j]) + durations[j] <= cp_queens_start(starts[i])
  );
