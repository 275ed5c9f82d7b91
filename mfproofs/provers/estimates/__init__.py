"""Inequalities by a chain of estimates, each of which bounds one part of a side. Nothing here is trusted."""
