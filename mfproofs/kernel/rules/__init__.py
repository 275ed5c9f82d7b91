"""The rules. Each takes a goal, its context and arguments, and returns premises that imply the goal.

A docstring shows the premises over the conclusion. A rule that does not apply raises `Inapplicable`.
"""
