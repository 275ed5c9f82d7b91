"""Experiments on rates, probabilities, tails and values, which support or contradict a claim and never prove it."""
