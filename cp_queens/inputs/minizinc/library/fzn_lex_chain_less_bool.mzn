predicate cp_queens_lex_chain_less_bool(int: count, array[int] of var bool: cells);

predicate fzn_lex_chain_less_bool(array[int, int] of var bool: columns) =
  cp_queens_lex_chain_less_bool(card(index_set_2of2(columns)), array1d(columns));
