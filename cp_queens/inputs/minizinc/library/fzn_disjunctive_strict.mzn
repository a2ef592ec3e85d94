include "fzn_disjunctive.mzn";

% Here a task of duration 0 may not lie inside another task. NoOverlap allows that.
predicate fzn_disjunctive_strict(array[int] of var int: starts, array[int] of var int: durations) =
  fzn_disjunctive(starts, durations) /\
  forall(i, j in index_set(starts) where i != j /\ lb(durations[i]) <= 0)(
    starts[i] + durations[i] <= starts[j] \/ starts[j] + durations[j] <= starts[i]
  );
