% The start of an optional task. MiniZinc refuses `deopt` on a value that it knows to be absent.
function var int: cp_queens_start(var opt int: start) =
  if is_fixed(occurs(start)) then if fix(occurs(start)) then deopt(start) else 0 endif else deopt(start) endif;
