predicate fzn_if_then_else_var_int(array[int] of var bool: conditions, array[int] of var int: values, var int: chosen);
