"""Cross-checks and measurements: compare, verify, audit, certify and bench."""
