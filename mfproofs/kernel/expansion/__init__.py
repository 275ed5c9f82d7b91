"""Asymptotic expansions of trees in one variable that tends to infinity."""
