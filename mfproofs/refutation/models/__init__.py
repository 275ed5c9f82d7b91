"""Models: concrete values for unknown functions, sequences, sets and random variables.

A `Structure` fixes the form of each unknown, up to finitely many parameters. `interpretation` turns a problem into one
about those parameters, `search` looks for their values in floats, and `settling` confirms what it finds.
"""
