"""Suprema, maxima and optimisers over any domain, and claims that there is a value."""
