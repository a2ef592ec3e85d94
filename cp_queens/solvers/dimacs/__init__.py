"""Any SAT solver program that reads DIMACS. The program runs once for each question about the formula."""
