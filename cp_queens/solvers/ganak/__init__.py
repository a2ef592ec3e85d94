"""Exact model counting by Ganak (Sharma and others, 2019; Soos and Meel, 2025), on the clauses of `sat`."""
