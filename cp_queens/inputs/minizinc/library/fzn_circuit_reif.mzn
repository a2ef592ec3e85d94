predicate cp_queens_circuit_reif(int: first, array[int] of var int: x, var bool: holds);

predicate fzn_circuit_reif(array[int] of var int: x, var bool: holds) =
  if length(x) = 0 then holds
  elseif length(x) = 1 then not holds
  else cp_queens_circuit_reif(min(index_set(x)), x, holds) endif;
