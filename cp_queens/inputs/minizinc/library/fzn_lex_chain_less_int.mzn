predicate cp_queens_lex_chain_less_int(int: count, array[int] of var int: cells);

predicate fzn_lex_chain_less_int(array[int, int] of var int: columns) =
  cp_queens_lex_chain_less_int(card(index_set_2of2(columns)), array1d(columns));
