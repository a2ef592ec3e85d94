"""`audit`: a constraint's propagator and its decomposition, against brute force on many sub-domains."""
