predicate fzn_if_then_else_bool(array[int] of var bool: conditions, array[int] of bool: values, var bool: chosen);
