"""Untrusted: which statements of `theories/matrices.toml` simplify a term, or show that a matrix is definite."""
