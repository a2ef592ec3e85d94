predicate cp_queens_table_int_reif(array[int] of var int: x, array[int] of int: cells, var bool: holds);

predicate fzn_table_int_reif(array[int] of var int: x, array[int, int] of int: rows, var bool: holds) =
  if length(x) = 0 then holds = (true)
  else cp_queens_table_int_reif(x, array1d(rows), holds) endif;
