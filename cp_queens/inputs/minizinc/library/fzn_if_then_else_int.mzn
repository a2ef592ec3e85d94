predicate fzn_if_then_else_int(array[int] of var bool: conditions, array[int] of int: values, var int: chosen);
