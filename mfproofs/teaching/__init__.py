"""A certificate retold as the calculation that a person would write."""
