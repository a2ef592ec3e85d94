predicate cp_queens_circuit(int: first, array[int] of var int: x);

predicate fzn_circuit(array[int] of var int: x) =
  if length(x) = 0 then true
  elseif length(x) = 1 then false
  else cp_queens_circuit(min(index_set(x)), x) endif;
