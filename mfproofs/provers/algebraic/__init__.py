"""Inequalities between rational functions and roots of several variables. Nothing here is trusted."""
