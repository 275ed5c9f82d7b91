"""Enclosures of a function of `x` that hold for all `x` from some start on. They bound tails, and show divergence."""
