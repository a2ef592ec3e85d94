predicate cp_queens_inverse_offsets(array[int] of var int: a, int: a_first, array[int] of var int: b, int: b_first);

predicate fzn_inverse(array[int] of var int: a, array[int] of var int: b) =
  if length(a) = 0 \/ length(b) = 0 then length(a) = length(b)
  else cp_queens_inverse_offsets(a, min(index_set(b)), b, min(index_set(a))) endif;
