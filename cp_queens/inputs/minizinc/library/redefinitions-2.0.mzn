% Built-in constraints that MiniZinc would otherwise take apart.
predicate bool_clause_reif(array[int] of var bool: true_ones, array[int] of var bool: false_ones, var bool: holds);
predicate array_int_maximum(var int: greatest, array[int] of var int: x);
predicate array_int_minimum(var int: least, array[int] of var int: x);
