predicate fzn_value_precede_chain_int(array[int] of int: values, array[int] of var int: x);
