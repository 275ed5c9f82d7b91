"""Inequalities between functions of a few real variables. Nothing here is trusted."""
