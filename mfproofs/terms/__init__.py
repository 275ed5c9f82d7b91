"""Trusted: the nodes of a claim, their sorts, the binder, substitution and the operators."""
