include "fzn_diffn_nonstrict.mzn";

% Here a rectangle with a size of 0 may not lie inside another. NoOverlap2D allows that.
predicate fzn_diffn(array[int] of var int: x, array[int] of var int: y,
                    array[int] of var int: dx, array[int] of var int: dy) =
  fzn_diffn_nonstrict(x, y, dx, dy) /\
  forall(i, j in index_set(x) where i != j /\ min(lb(dx[i]), lb(dy[i])) <= 0)(
    x[i] + dx[i] <= x[j] \/ x[j] + dx[j] <= x[i] \/ y[i] + dy[i] <= y[j] \/ y[j] + dy[j] <= y[i]
  );
