"""Variables, expressions, constraints, models and boards, each with its plain meaning."""
