"""Algebra with whole matrices: products as words, equations as rewriting rules, and proofs that the kernel checks."""
