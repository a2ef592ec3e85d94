predicate cp_queens_no_overlap_2d(array[int] of var int: x, array[int] of var int: y,
                                  array[int] of var int: dx, array[int] of var int: dy);

% NoOverlap2D forbids a negative size, and MiniZinc does not.
predicate fzn_diffn_nonstrict(array[int] of var int: x, array[int] of var int: y,
                              array[int] of var int: dx, array[int] of var int: dy) =
  if forall(i in index_set(x))(lb(dx[i]) >= 0 /\ lb(dy[i]) >= 0) then cp_queens_no_overlap_2d(x, y, dx, dy)
  else forall(i, j in index_set(x) where i < j)(
    dx[i] * dx[j] * dy[i] * dy[j] = 0 \/
    x[i] + dx[i] <= x[j] \/ x[j] + dx[j] <= x[i] \/ y[i] + dy[i] <= y[j] \/ y[j] + dy[j] <= y[i]
  ) endif;
