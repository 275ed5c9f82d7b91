"""Counterexamples: sampling, searching, shrinking and the edits that may repair a claim. Nothing here is trusted."""
