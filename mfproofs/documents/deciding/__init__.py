"""The search for the premises of a step, for its missing hypothesis, or for its repair."""
