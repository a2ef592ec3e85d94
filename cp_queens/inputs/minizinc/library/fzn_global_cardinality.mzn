predicate fzn_global_cardinality(array[int] of var int: x, array[int] of int: values, array[int] of var int: counts);
