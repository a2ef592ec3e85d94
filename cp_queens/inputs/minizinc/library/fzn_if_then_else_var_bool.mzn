predicate fzn_if_then_else_var_bool(array[int] of var bool: conditions, array[int] of var bool: values, var bool: chosen);
