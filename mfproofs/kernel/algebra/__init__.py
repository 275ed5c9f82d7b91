"""Rewriting for every size at once: derivatives, matrices, expectations and the normal form."""
