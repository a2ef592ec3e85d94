"""Encoding 1, which is only used to check the certificates that name it. It must give the same clauses for good."""
