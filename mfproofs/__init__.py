"""Prove or refute the steps of a derivation, and check numeric code against its formulas."""
