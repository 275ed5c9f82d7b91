"""Whether a step that has a counterexample is wrong as printed, and which edit mends it."""
